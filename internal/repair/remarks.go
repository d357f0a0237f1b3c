package repair

import (
	"fmt"

	"github.com/darn/darn/internal/project/testcode"
)

// Remarks words, for reports, the result's Account and what a given patch does to the tests.
func (r *Result) Remarks() (sentences []string) {
	say := func(format, subject string) {
		if subject != "" {
			sentences = append(sentences, fmt.Sprintf(format, subject))
		}
	}
	say("It fails since the change at %s.", r.Account.Change)
	say("Nearest miss: %s.", r.Account.NearMiss)
	for _, obstacle := range r.Account.Obstacles {
		say("Not edited: %s", obstacle.String())
	}
	var groups []string
	members := map[string][]string{}
	add := func(group, member string) {
		if members[group] = append(members[group], member); len(members[group]) == 1 {
			groups = append(groups, group)
		}
	}
	for _, test := range r.NewTests {
		add("New: %s: "+test.Course()+".", test.ID)
	}
	for _, test := range r.Altered() {
		if test.Change == testcode.Deleted {
			add("Deleted by the patch, and judged as before it: %s.", test.String())
		} else {
			add("Edited by the patch, and judged as before it: %s.", test.String())
		}
	}
	for _, group := range groups {
		say(group, List(members[group]))
	}
	return sentences
}
