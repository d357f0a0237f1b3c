package script

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/sandbox"
)

// tidy makes a report's messages speak of the user's own files and lines.
// It calls program for the text that ran, and only if that is needed.
func (r runner) tidy(view *sandbox.View, report *lang.Report, program func() string) {
	messages := []*string{&report.BuildError}
	for i := range report.Results {
		messages = append(messages, &report.Results[i].Message)
	}
	for _, message := range messages {
		if !strings.Contains(*message, "/") {
			continue
		}
		*message = withoutLines(*message, helperDir(view))
		*message = strings.ReplaceAll(*message, view.Root()+"/", "")
		if strings.Contains(*message, r.standIn()) {
			*message = r.relocate(*message, strings.Count(terminated(program()), "\n"))
		}
	}
}

func withoutLines(text, containing string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.Contains(line, containing) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

var lineNumber = regexp.MustCompile(`^(:|\(| on line )(\d+)`)

// relocate replaces each mention of the stand-in with the program or its harness.
func (r runner) relocate(message string, programLines int) string {
	parts := strings.Split(message, r.standIn())
	for i := 1; i < len(parts); i++ {
		name, rest := r.File.Path, parts[i]
		if m := lineNumber.FindStringSubmatch(rest); m != nil && r.Harness != nil {
			if line, _ := strconv.Atoi(m[2]); line > programLines {
				name, rest = r.Harness.Path, m[1]+strconv.Itoa(line-programLines)+rest[len(m[0]):]
			}
		}
		parts[i] = name + rest
	}
	return strings.Join(parts, "")
}
