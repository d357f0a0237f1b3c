package java

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// given matches a value whose type has to fit where it goes.
var given = syntax.At("variable_declarator.value assignment_expression.right").Or(func(_ *syntax.Tree, n *syntax.Node) bool {
	return n.Named && n.Parent.Is(syntax.Return)
}).Or(lang.Argument)

// The first remedies answer javac. The pitfalls after them are among Error Prone's and SpotBugs'.
var remedies = []lang.Remedy{
	{Does: "declare the exception", Symptom: lang.Says(`unreported exception (?:\w+\.)*(\w+)`), Mend: declareThrown},
	{Does: "turn the value into text", Symptom: lang.Says(`incompatible types: (?:int|long|char|double|boolean|(?:java\.lang\.)?StringBuilder) cannot be converted to (?:java\.lang\.)?String`),
		Mend: lang.Wrapping(given, "String.valueOf($0)")},
	{Does: "narrow the number, and fail if it does not fit", Symptom: lang.Says(`lossy conversion from long to int`), Mend: lang.Wrapping(given, "Math.toIntExact($0)")},

	{Does: "compare the objects' values, not their identities", Mend: compareValues},
	lang.DroppedResult("trim strip toLowerCase toUpperCase replace replaceAll substring concat subtract multiply divide setScale plusDays minusDays plus minus"),
	{Does: "keep the sum, since `add` does not change its number", Mend: keepSum},
	{Does: "assign to the field, not to the parameter", Mend: assignField},
	{Does: "divide without dropping the fraction", Mend: divideReals},
	{Does: "ignore the scale of the numbers", Mend: lang.Rewriting(isCallOn("BigDecimal"), `([\w.]+)\.equals\((.*)\)`, "($1.compareTo($2) == 0)")},
	{Does: "compare the arrays' contents", Needs: "java.util", Takes: "Arrays", Mend: lang.Rewriting(isCallOn("[]"), `(\w+)\.equals\((.*)\)`, "Arrays.equals($1, $2)")},
	{Does: "go through a copy of what the loop changes", Symptom: lang.Says(`ConcurrentModificationException`), Needs: "java.util", Takes: "ArrayList",
		Mend: lang.Wrapping(syntax.At("enhanced_for_statement.value"), "new ArrayList<>($0)")},
	{Does: "make a list that can change", Symptom: lang.Says(`UnsupportedOperationException`), Roams: true, Needs: "java.util", Takes: "ArrayList",
		Mend: lang.Rewriting(given, `(?:Arrays\.asList|List\.of|List\.copyOf|Collections\.emptyList)\(.*|.*\.toList\(\)`, "new ArrayList<>($0)")},
}

// typeOf returns the declared type of a variable, or "".
func typeOf(t *syntax.Tree, n *syntax.Node) string {
	if v := t.Resolve(n); v != nil {
		return v.Type
	}
	return ""
}

func isCallOn(typeEnding string) syntax.Match {
	return func(t *syntax.Tree, n *syntax.Node) bool {
		return n.Is(syntax.Call) && strings.HasSuffix(typeOf(t, n.Receiver()), typeEnding)
	}
}

func declareThrown(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	method := n.Inside(syntax.Function)
	if !n.Is(syntax.Call, syntax.Throw) || method == nil || method.Kind == "lambda_expression" || method.ParameterList() == nil {
		return nil
	}
	var edits []source.Edit
	if home := stdlib().Home(said[1]); home != "" && home != "java.lang" && !strings.Contains(t.File.Text, home+"."+said[1]) && !strings.Contains(t.File.Text, home+".*") {
		edits = append(edits, addImport(t, home, said[1]))
	}
	if i := slices.IndexFunc(method.Children, func(c *syntax.Node) bool { return c.Kind == "throws" }); i >= 0 {
		return append(edits, method.Children[i].Append(", "+said[1]))
	}
	return append(edits, method.ParameterList().Append(" throws "+said[1]))
}

func compareValues(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if !n.Is(syntax.Binary) || t.Text(n.Operator()) != "==" && t.Text(n.Operator()) != "!=" {
		return nil
	}
	left, right := n.Operands()
	isObject := func(operand *syntax.Node) bool {
		return operand.Is(syntax.String) || slices.Contains([]string{"String", "Integer", "Long", "BigDecimal"}, typeOf(t, operand))
	}
	if left.Is(syntax.Null, syntax.Number) || right.Is(syntax.Null, syntax.Number) || !isObject(left) && !isObject(right) {
		return nil
	}
	not := ""
	if t.Text(n.Operator()) == "!=" {
		not = "!"
	}
	// As before, null is no error on either side.
	if right.Is(syntax.String) {
		left, right = right, left
	}
	if left.Is(syntax.String) {
		return []source.Edit{n.Replace(not + t.Text(left) + ".equals(" + t.Text(right) + ")")}
	}
	edits := []source.Edit{n.Replace(not + "Objects.equals(" + t.Text(left) + ", " + t.Text(right) + ")")}
	if !strings.Contains(t.File.Text, "java.util.Objects;") && !strings.Contains(t.File.Text, "java.util.*") {
		edits = append(edits, addImport(t, "java.util", "Objects"))
	}
	return edits
}

func keepSum(t *syntax.Tree, n *syntax.Node, said []string) []source.Edit {
	if !isCallOn("BigDecimal").Or(isCallOn("BigInteger"))(t, n) {
		return nil
	}
	return lang.DroppedResult("add").Mend(t, n, said)
}

func assignField(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if !n.Is(syntax.Assignment) || t.Text(n.Operator()) != "=" {
		return nil
	}
	if left, right := n.Operands(); left.Is(syntax.Identifier) && t.Text(left) == t.Text(right) {
		return []source.Edit{left.Prepend("this.")}
	}
	return nil
}

func divideReals(t *syntax.Tree, n *syntax.Node, _ []string) []source.Edit {
	if !n.Is(syntax.Binary) || t.Text(n.Operator()) != "/" {
		return nil
	}
	wanted := ""
	if n.Parent.Is(syntax.Return) {
		wanted = t.Text(n.Inside(syntax.Function).Child("type"))
	} else if n.Parent.Is(syntax.Declarator) {
		wanted = t.Text(n.Parent.Parent.Child("type"))
	}
	if left, _ := n.Operands(); (wanted == "double" || wanted == "float") && !left.Is(syntax.Cast) {
		return []source.Edit{left.Prepend("(" + wanted + ") ")}
	}
	return nil
}
