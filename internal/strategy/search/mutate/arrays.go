package mutate

import (
	"strconv"

	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/syntax"
)

var enlarge = &Operator{
	Name: "enlarge", Doc: "Make a fixed array far larger, or all of a file's arrays.",
	prior: 0.002, clue: outOfBounds,
	propose: func(s *site, n *syntax.Node) {
		if s.arraySize(n) == 0 {
			return
		}
		const roomy, most = 200_005, 20_000_000
		if size := s.arraySize(n); size*100 < roomy && !s.inMatrix(n) {
			s.retext(0.5, "one", n, strconv.Itoa(roomy))
		}
		var sizes []*syntax.Node
		for _, other := range s.byRole[syntax.Number] {
			if s.arraySize(other) > 0 {
				sizes = append(sizes, other)
			}
		}
		if len(sizes) < 2 || len(sizes) > 2*mostTwins || sizes[0] != n {
			return
		}
		for i, factor := range []int{2, 10, 100} {
			var edits []source.Edit
			for _, other := range sizes {
				if size := s.arraySize(other) * factor; size <= most && (factor <= 10 || !s.inMatrix(other)) {
					edits = append(edits, replacement(other, strconv.Itoa(size)))
				}
			}
			s.say("make every array " + strconv.Itoa(factor) + " times as large")
			s.offer(fading(i), "all", edits...)
		}
	},
}

// arraySize returns the value of n if it is a number that says how large an array is, and otherwise 0.
func (f *File) arraySize(n *syntax.Node) int {
	if !f.Typed || n.Role != syntax.Number || n.Field != "size" && n.Field != "length" && n.Parent.Field != "dimensions" {
		return 0
	}
	size, _ := strconv.Atoi(f.text(n))
	return size
}

// inMatrix reports whether a size is one of several dimensions.
func (f *File) inMatrix(size *syntax.Node) bool {
	const brackets = len("][")
	return f.byteAt(size.End+1) == '[' || size.Start >= brackets && f.byteAt(size.Start-brackets) == ']'
}
