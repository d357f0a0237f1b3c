package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/strategy"
	"github.com/darn/darn/internal/strategy/dialog"
)

const (
	// mostGiven is the most functions that a given location can hold and still
	// mean that all of them change. A wider one only narrows the ranking.
	mostGiven = 8
	// groupBytes is the most code to which a further suspect is added.
	groupBytes = 12000
)

// A group is the suspects that one specification describes.
type group struct {
	suspects []dialog.Suspect
	// lean says that a prompt was too long, so that the code comes without context.
	lean bool
}

// groupsOf deals the ranking into groups, likeliest first.
func groupsOf(problem *strategy.Problem, settings Settings) []*group {
	suspects, size, room := dialog.Suspects(problem, settings.Functions*settings.Attempts), settings.Functions, groupBytes
	given := problem.Ranking.Given && len(problem.Ranking.Functions) <= mostGiven
	if given {
		// Even those that no failing test reaches.
		suspects, size, room = nil, mostGiven, mostGiven*groupBytes
		for _, f := range problem.Ranking.Functions {
			if s, err := dialog.SuspectOf(problem, f); err == nil {
				suspects = append(suspects, s)
			}
		}
	}
	var groups []*group
	for _, s := range suspects {
		// Code outside functions is often a whole file, which would drown the others.
		fits := func(g *group) bool {
			return len(g.suspects) < size && len(codeOf(g.suspects))+len(s.Code()) <= room && !overlaps(g.suspects, s) && (given || s.Name != "")
		}
		if i := slices.IndexFunc(groups, fits); i >= 0 {
			groups[i].suspects = append(groups[i].suspects, s)
		} else {
			groups = append(groups, &group{suspects: []dialog.Suspect{s}})
		}
	}
	return groups
}

func overlaps(suspects []dialog.Suspect, s dialog.Suspect) bool {
	return slices.ContainsFunc(suspects, func(other dialog.Suspect) bool {
		return other.File().Path == s.File().Path && other.Span.Overlaps(s.Span)
	})
}

func codeOf(suspects []dialog.Suspect) string {
	var codes []string
	for _, s := range suspects {
		codes = append(codes, s.Code())
	}
	return strings.Join(codes, "\n\n")
}

// groupFor gives every other attempt to the likeliest group, and the rest to
// the others in turn. It returns nil if all have proved too long.
func groupFor(groups []*group, attempt int) *group {
	groups = slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return len(g.suspects) == 0 })
	switch {
	case len(groups) == 0:
		return nil
	case attempt%2 == 0 || len(groups) == 1:
		return groups[0]
	}
	return groups[1+attempt/2%(len(groups)-1)]
}

// shed makes the next prompt shorter: first by the context, then by half the suspects.
func (g *group) shed() {
	if g.lean {
		g.suspects = g.suspects[:len(g.suspects)/2]
	}
	g.lean = true
}

// described returns the code that a specification is about. Outside the group,
// that may be any function that the project lets darn edit.
func (r *run) described(g *group, specification string) []dialog.Suspect {
	var suspects []dialog.Suspect
	for _, name := range namesIn(specification) {
		found := r.definitions(name)
		own := slices.DeleteFunc(slices.Clone(g.suspects), func(s dialog.Suspect) bool {
			return !overlaps(found, s) && (s.Name != "" || s.File().Path != cmp.Or(name.file, name.function))
		})
		if len(own) == 0 {
			own = found[:min(len(found), r.Functions)]
		}
		for _, s := range own {
			if !overlaps(suspects, s) && len(suspects) < mostGiven {
				suspects = append(suspects, s)
			}
		}
	}
	if len(suspects) == 0 {
		return g.suspects
	}
	return suspects
}

func (r *run) definitions(name subjectName) []dialog.Suspect {
	functions, err := r.index.Functions(name.function, name.file)
	if err != nil {
		functions, _ = r.index.Functions(name.function, "")
	}
	var suspects []dialog.Suspect
	for _, f := range functions {
		file := f.Tree.File
		s, err := dialog.SuspectOf(r.problem, locate.Function{Path: file.Path, Name: f.Name, FirstLine: file.Line(f.Node.Start)})
		if err == nil && slices.Contains(r.problem.Subject.Sources, file.Path) {
			suspects = append(suspects, s)
		}
	}
	return suspects
}
