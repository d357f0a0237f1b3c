package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/model/fence"
)

// heading matches the start of a section or a field, under whatever Markdown a
// model dresses it in: "Root cause:", "**2. Root cause**", "### Step 2: Root cause".
func heading(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^[ \t#>*_-]*(?:(?:step )?\d[.):] *)?[*_]*(?:` + names + `)[*_]*[ \t]*(?::[*_]*|\r?$)`)
}

var (
	intendedHeading   = heading(`intended behaviou?r`)
	causeHeading      = heading(`root cause`)
	correctedHeading  = heading(`(?:corrected|fixed|repaired|revised) specifications?`)
	suggestionHeading = heading(`(?:repair )?suggestion`)
	sectionHeadings   = []*regexp.Regexp{intendedHeading, causeHeading, correctedHeading, suggestionHeading, functionField}

	functionField = heading(`function`)
	behaviorField = heading(`behaviou?r`)
	anyField      = heading(`function|purpose|signature|inputs?|outputs?|behaviou?r`)
)

// sectionOf returns the text under a heading, or "".
func sectionOf(reply string, title *regexp.Regexp) string {
	at := title.FindStringIndex(reply)
	if at == nil {
		return ""
	}
	text := reply[at[1]:]
	for _, other := range sectionHeadings {
		if next := other.FindStringIndex(text); next != nil {
			text = text[:next[0]]
		}
	}
	return strings.TrimSpace(text)
}

// specificationIn returns the specification that ends a reply, or "". Only its
// Behavior field is indispensable.
func specificationIn(reply string) string {
	if at := correctedHeading.FindStringIndex(reply); at != nil && behaviorField.MatchString(reply[at[1]:]) {
		reply = reply[at[1]:]
	}
	behavior := behaviorField.FindStringIndex(reply)
	if behavior == nil || strings.TrimSpace(reply[behavior[1]:]) == "" {
		return ""
	}
	lines := strings.Split(reply[anyField.FindStringIndex(reply)[0]:], "\n")
	return strings.TrimSpace(strings.Join(slices.DeleteFunc(lines, fence.Starts), "\n"))
}

// A subjectName is what a Function field says: a name, and perhaps a file.
type subjectName struct{ function, file string }

var (
	functionName = regexp.MustCompile(`[\pL_$~][\pL\d_$.:#/?!~-]*`)
	fileName     = regexp.MustCompile("\\bin +[`*]*([^\\s`*(),]+\\.\\w+)")
)

// namesIn lists the functions that a specification describes.
func namesIn(specification string) []subjectName {
	var names []subjectName
	for _, at := range functionField.FindAllStringIndex(specification, -1) {
		line, _, _ := strings.Cut(strings.TrimSpace(specification[at[1]:]), "\n")
		name := subjectName{function: strings.TrimRight(functionName.FindString(line), ".:")}
		if match := fileName.FindStringSubmatch(line); match != nil {
			name.file = match[1]
		}
		if name.function != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
