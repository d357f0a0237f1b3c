package syntax

import "slices"

// Name returns the name of a Function or Class, or the last part of a Member.
// It is nil where there is none.
func (n *Node) Name() *Node {
	if n.Role == Member {
		if items := n.Items(); len(items) > 0 {
			return items[len(items)-1]
		}
		return nil
	}
	if name := n.Child("name"); name != nil {
		return name
	}
	if declarator := n.functionDeclarator(); declarator != nil {
		return declarator.Child("declarator")
	}
	holder := n.Parent
	if holder != nil && holder.Span == n.Span {
		holder = holder.Parent
	}
	if holder.Is(Assignment, Declarator) || holder != nil && n.Field == "value" {
		name := holder.firstOf("left", "name", "declarator", "key", "property").sole()
		if name.Is(Member) {
			name = name.Name()
		}
		if name.Is(Identifier) {
			return name
		}
	}
	return nil
}

// functionDeclarator finds the part of a C-like definition that holds its name
// and parameters, below any pointers and references.
func (n *Node) functionDeclarator() *Node {
	for d := n.Child("declarator"); d != nil; d = d.Child("declarator") {
		if d.Child("parameters") != nil && d.Child("declarator") != nil {
			return d
		}
	}
	return nil
}

// ParameterList returns the node that holds a Function's parameters, or nil.
func (n *Node) ParameterList() *Node {
	if list := n.firstOf("parameters", "parameter"); list != nil {
		return list
	}
	return n.functionDeclarator().Child("parameters")
}

// sole looks through wrappers that add no text, such as a list of one expression.
func (n *Node) sole() *Node {
	for n.Is(Other) && len(n.Children) == 1 && n.Children[0].Named && n.Children[0].Span == n.Span {
		n = n.Children[0]
	}
	return n
}

// Bare returns n without the parentheses around it.
func (n *Node) Bare() *Node {
	for n = n.sole(); n.Is(Group); {
		items := n.Items()
		if len(items) != 1 {
			break
		}
		n = items[0].sole()
	}
	return n
}

// Operator returns the first operator of a Binary, Unary, Update, Assignment or
// Declarator, or nil.
func (n *Node) Operator() *Node {
	if op := n.firstOf("operator", "operators"); op != nil {
		return op
	}
	for _, child := range n.Children {
		if !child.Named && child.Kind != ":" {
			return child
		}
	}
	return nil
}

// Operands returns the two sides of a Binary, Assignment or Declarator. Both
// are nil if it lacks one, or is a chain such as a < b < c.
func (n *Node) Operands() (left, right *Node) {
	left, right = n.firstOf("left", "declarator", "name"), n.firstOf("right", "value")
	if left == nil || right == nil {
		items := n.Items()
		if n.Role != Binary || len(items) != 2 {
			return nil, nil
		}
		left, right = items[0], items[1]
	}
	return left.sole(), right.sole()
}

// Operand returns the first expression inside n: what a Unary, Update, Return
// or Throw acts on, or the object of an Index, Slice or Member. It may be nil.
func (n *Node) Operand() *Node {
	if n.Role == Cast {
		return n.firstOf("value", "operand")
	}
	if items := n.Items(); len(items) > 0 {
		return items[0].sole()
	}
	return nil
}

// Subscript returns what is between the brackets of an Index, or nil.
func (n *Node) Subscript() *Node {
	items := n.Items()
	if len(items) != 2 {
		return nil
	}
	if inner := items[1].Items(); items[1].Field == "indices" && len(inner) == 1 {
		return inner[0]
	}
	return items[1]
}

// Condition returns the test of an If, Loop or Ternary without its
// parentheses, or nil.
func (n *Node) Condition() *Node {
	test := n.Child("condition")
	if inner := test.Child("condition"); inner != nil && test.Role == Other {
		test = inner
	}
	if test.Is(Other) && len(test.Children) == 2 && test.Children[1].Kind == ";" {
		test = test.Children[0]
	}
	if test = test.Bare(); test.Is(Other) {
		return nil // a clause that tests nothing
	}
	return test
}

// Body returns what a Function or Loop runs, or an If when its test holds.
func (n *Node) Body() *Node { return n.firstOf("body", "consequence") }

// Arguments returns the arguments of a Call.
func (n *Node) Arguments() []*Node {
	list := n.Child("arguments")
	if list.Is(Comprehension, String) {
		return []*Node{list}
	}
	arguments := list.Items()
	for i, argument := range arguments {
		arguments[i] = argument.sole()
	}
	return arguments
}

// CalleeName returns the last part of the name that a Call calls, or nil.
func (n *Node) CalleeName() *Node {
	if !n.Is(Call) || len(n.Children) == 0 {
		return nil
	}
	name := n.firstOf("method", "name", "function", "constructor", "type")
	if name == nil && n.Child("arguments") == nil && !n.Children[0].Named {
		return n.Children[0] // a keyword that acts as a function
	}
	for name != nil && len(name.Children) > 0 {
		switch {
		case name.Role == Member:
			name = name.Name()
		case name.Role == Type && name.Child("name") == nil:
			name = name.Children[0]
		default:
			name = name.Child("name")
		}
	}
	return name
}

// Receiver returns what a Call's method is called on, or nil.
func (n *Node) Receiver() *Node {
	if function := n.Child("function"); function.Is(Member) && len(function.Items()) > 1 {
		return function.Operand()
	}
	return n.firstOf("receiver", "object", "scope")
}

// Statements returns the children that are statements.
func (n *Node) Statements() []*Node {
	return slices.DeleteFunc(n.Items(), func(child *Node) bool { return !child.Statement })
}
