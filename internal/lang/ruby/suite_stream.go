package ruby

import (
	"encoding/base64"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
)

// An eventReader reads what helper/darn_report.rb prints.
type eventReader struct {
	session *watch.Session
	files   map[string]string
	covered map[string]lang.Coverage
	// deferred says that a screen could not swap a method.
	deferred bool
}

func newEventReader(session *watch.Session) *eventReader {
	return &eventReader{session: session, files: map[string]string{}, covered: map[string]lang.Coverage{}}
}

func (e *eventReader) report() lang.Report {
	return e.session.Finish(func(id string) string { return e.files[id] })
}

var comparisons = []*regexp.Regexp{
	regexp.MustCompile(`(?i)expected: (?P<expected>.*)\n\s*(?:actual|got): (?P<actual>.*)`),
}

func (e *eventReader) read(line string) {
	text, event, _ := strings.Cut(line, "\x16darn ")
	e.session.Print(text)
	fields := strings.Split(strings.TrimSuffix(event, "\n"), " ")
	kind, fields := fields[0], fields[1:]
	for i, field := range fields {
		decoded, _ := base64.StdEncoding.DecodeString(field)
		fields[i] = string(decoded)
	}
	switch {
	case kind == "begin" && len(fields) == 1:
		e.session.Begin(fields[0])
	case kind == "deferred":
		e.deferred = true
	case kind == "broken" && len(fields) == 1:
		e.session.BuildError += fields[0]
	case kind == "end" && len(fields) == 5:
		result := lang.Result{ID: fields[0], Outcome: lang.Outcome(fields[1]), Message: fields[4]}
		result.Duration, _ = time.ParseDuration(fields[2])
		result.Expected, result.Actual = watch.Compared(result.Message, comparisons)
		if !path.IsAbs(fields[3]) {
			e.files[result.ID], result.File = fields[3], fields[3]
		}
		e.session.End(result)
	case kind == "cover" && len(fields) == 3:
		id, file := fields[0], fields[1]
		if e.covered[id] == nil {
			e.covered[id] = lang.Coverage{}
		}
		for word := range strings.FieldsSeq(fields[2]) {
			if number, err := strconv.Atoi(word); err == nil {
				e.covered[id][file] = append(e.covered[id][file], number)
			}
		}
	}
}
