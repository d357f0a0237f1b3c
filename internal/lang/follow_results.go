package lang

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

// Unpacking says how a language without declared results takes a list or a record apart.
type Unpacking struct {
	// Open and Close surround the targets of an assignment, and Blank is a target that keeps nothing.
	Open, Close, Blank string
	// Key is the format that picks an entry of a record.
	Key string
}

// Receive is a Calling's Receive.
func (u Unpacking) Receive(t *syntax.Tree, call *syntax.Node, parts []Part) []source.Edit {
	old := slices.DeleteFunc(slices.Clone(parts), func(p Part) bool { return !p.Old })
	var left *syntax.Node
	if holder := call.Parent; holder.Is(syntax.Assignment, syntax.Declarator) && holder.Child("type") == nil && t.Text(holder.Operator()) == "=" {
		left, _ = holder.Operands()
	}
	var targets []string
	switch {
	case len(old) == 1 && old[0].Key != "":
		return pick(call, fmt.Sprintf(u.Key, old[0].Key))
	case len(old) == 1 && left.Is(syntax.Identifier):
		targets = []string{t.Text(left)}
	case len(old) == 1:
		return pick(call, "["+strconv.Itoa(slices.Index(parts, old[0]))+"]")
	case len(left.Items()) == len(old):
		for _, item := range left.Items() {
			targets = append(targets, t.Text(item))
		}
	default:
		return nil
	}
	list := strings.Join(Spread(targets, parts, func(Part) string { return u.Blank }), ", ")
	return []source.Edit{left.Replace(u.Open + strings.TrimRight(list, ", ") + u.Close)}
}

func pick(value *syntax.Node, suffix string) []source.Edit {
	if value.Is(syntax.Call) {
		return []source.Edit{value.Append(suffix)}
	}
	return []source.Edit{value.Prepend("("), value.Append(")" + suffix)}
}

// Spread returns a target for each part: one of targets for an old part, and what fresh gives for a new one.
func Spread(targets []string, parts []Part, fresh func(Part) string) []string {
	var all []string
	for _, part := range parts {
		if part.Old {
			all, targets = append(all, targets[0]), targets[1:]
		} else {
			all = append(all, fresh(part))
		}
	}
	return all
}
