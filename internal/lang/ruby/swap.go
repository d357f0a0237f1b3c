package ruby

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// A method that is defined again on its own would not see the file's refinements.
var refines = regexp.MustCompile(`(?m)^\s*using\b`)

// swapsOf returns the edited methods as helper/darn_screen.rb takes them, or nil
// if some edit is outside the methods that can be defined again.
func swapsOf(tree *syntax.Tree, edits []source.Edit) (swaps []string) {
	for len(edits) > 0 {
		method := methodAround(tree, edits[0].Span())
		if method == nil {
			return nil
		}
		var inner []source.Edit
		for ; len(edits) > 0 && method.Contains(edits[0].Span()); edits = edits[1:] {
			inner = append(inner, source.Edit{Start: edits[0].Start - method.Start, End: edits[0].End - method.Start, New: edits[0].New})
		}
		code := reopened(tree, method, source.Apply(tree.Text(method), inner))
		swaps = append(swaps, fmt.Sprintf("%s\x00%d\x00%s", tree.File.Path, tree.File.Line(method.Start), code))
	}
	return swaps
}

// methodAround returns the definition that holds span and stands in nothing but classes and modules, or nil.
func methodAround(tree *syntax.Tree, span source.Span) (method *syntax.Node) {
	for n := tree.Enclosing(span); n.Parent != nil; n = n.Parent {
		switch {
		case n.Kind == "method" || n.Kind == "singleton_method":
			method = n
		case !n.Is(syntax.Class) && n.Kind != "body_statement" && !setsVisibility(tree, n) && !setsVisibility(tree, n.Parent):
			method = nil
		}
	}
	// The heredoc of an endless definition lies outside it.
	if method == nil || span.Start == method.Start || span.End == method.End || method.Children[len(method.Children)-1].Kind != "end" {
		return nil
	}
	return method
}

func setsVisibility(tree *syntax.Tree, n *syntax.Node) bool {
	return n.Is(syntax.Call) && n.Child("receiver") == nil &&
		slices.Contains([]string{"private", "protected", "public", "module_function", "private_class_method"}, tree.Callee(n))
}

// reopened returns a file that has only the magic comments, and text in the classes around method, on its own lines.
func reopened(tree *syntax.Tree, method *syntax.Node, text string) string {
	for n := method.Inside(syntax.Class); n != nil; n = n.Inside(syntax.Class) {
		if n.Kind == "singleton_class" {
			text = "class << " + tree.Text(n.Child("value")) + ";" + text + "\nend"
		} else {
			text = n.Kind + " " + tree.Text(n.Child("name")) + ";" + text + "\nend"
		}
	}
	first := tree.Root.Items()[0].Start
	return tree.File.Text[:first] + strings.Repeat("\n", tree.File.Line(method.Start)-tree.File.Line(first)) + text
}
