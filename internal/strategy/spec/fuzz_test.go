package spec

import (
	"strings"
	"testing"
)

func FuzzSections(f *testing.F) {
	f.Add("### Step 2: Root cause\nIt adds.\n\n**Corrected specification**\n```\nFunction: `half` in calc.py\nBehavior: It halves.\n```\n")
	f.Add("Intended behaviour:\r\nFunction:\r\nBehavior:")
	f.Fuzz(func(t *testing.T, reply string) {
		for _, title := range sectionHeadings {
			if section := sectionOf(reply, title); !strings.Contains(reply, section) || section != "" && !title.MatchString(reply) {
				t.Errorf("the reply has no section %q", section)
			}
		}
		specification := specificationIn(reply)
		if specification != "" && !behaviorField.MatchString(reply) {
			t.Errorf("%q has no behavior", specification)
		}
		for _, name := range namesIn(specification) {
			if name.function == "" || !strings.Contains(reply, name.function) || !strings.Contains(reply, name.file) {
				t.Errorf("the reply does not name %+v", name)
			}
		}
	})
}
