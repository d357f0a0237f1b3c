package golang

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/watch"
)

// A testStream reads what one test binary prints under -test.v=test2json,
// where the testing package starts each of its own lines with frameMark.
type testStream struct {
	session *watch.Session
	dir     string
	logs    map[string]*watch.Log
	// current is the test that output belongs to.
	current string
	// failed lists the tests that failed, in order.
	failed          []string
	began, finished bool
}

const frameMark = "\x16"

var (
	progressLine = regexp.MustCompile(`^=== (RUN|PAUSE|CONT|NAME)\s*(.*)$`)
	resultLine   = regexp.MustCompile(`^--- (PASS|FAIL|SKIP): (.+) \(([\d.]+s)\)$`)
	panicTrace   = regexp.MustCompile(`(?ms)^panic: .*^goroutine \d+.*`)
	outcomeOf    = map[string]lang.Outcome{"PASS": lang.Pass, "FAIL": lang.Fail, "SKIP": lang.Skip}
	comparisons  = []*regexp.Regexp{
		regexp.MustCompile(`(?s)(?:^|\n)got:\n(?P<actual>.*)\nwant:\n(?P<expected>.*)`),
		regexp.MustCompile(`(?i)\bexpected:? (?P<expected>.+?)[,;]?\s+(?:but )?(?:got|actual)\s*:? (?P<actual>.+)`),
		regexp.MustCompile(`(?i)(?:\bgot:?| =) (?P<actual>.+?)[,;]?\s+(?:want|expected):? (?P<expected>.+)`),
	}
)

func newTestStream(session *watch.Session, dir string) *testStream {
	return &testStream{session: session, dir: dir, logs: map[string]*watch.Log{}}
}

func (s *testStream) log(id string) *watch.Log {
	if s.logs[id] == nil {
		s.logs[id] = &watch.Log{}
	}
	return s.logs[id]
}

func (s *testStream) read(line string) {
	text, frame, _ := strings.Cut(line, frameMark)
	s.log(s.current).Add(text)
	s.session.Print(text)
	frame = strings.TrimSpace(frame)
	if match := progressLine.FindStringSubmatch(frame); match != nil {
		s.current = testID(s.dir, match[2])
		switch match[1] {
		case "RUN", "CONT":
			s.began = true
			s.session.Begin(s.current)
		case "PAUSE":
			s.session.Pause(s.current)
		}
	} else if match := resultLine.FindStringSubmatch(frame); match != nil {
		s.current = testID(s.dir, match[2])
		took, _ := time.ParseDuration(match[3])
		result := lang.Result{ID: s.current, Outcome: outcomeOf[match[1]], Duration: took}
		if match[1] == "FAIL" {
			s.failed = append(s.failed, s.current)
			s.session.Print(frame + "\n")
			s.explain(&result)
		}
		s.session.End(result)
	} else if frame == "PASS" || frame == "FAIL" {
		s.current, s.finished = "", true
	}
}

// explain gives a failure what its test has printed so far.
func (s *testStream) explain(result *lang.Result) {
	result.Message = s.log(result.ID).String()
	result.Expected, result.Actual = watch.Compared(result.Message, comparisons)
}

// close gives the failures their messages, and reports whether a test panicked.
func (s *testStream) close() (panicked bool) {
	for _, id := range s.failed {
		s.explain(s.session.Result(id))
	}
	if s.finished || len(s.failed) == 0 {
		return false
	}
	// A panic is printed after the failures of its test and of each test above it.
	parent := s.failed[len(s.failed)-1]
	trace := panicTrace.FindString(s.log(s.current).String())
	if _, name := splitID(parent); trace == "" || name != topLevel(name) {
		return false
	}
	for _, id := range slices.Backward(s.failed) {
		if id != parent && !strings.HasPrefix(id, parent+"/") {
			break
		}
		result := s.session.Result(id)
		result.Outcome, result.Message, parent = lang.Error, strings.TrimSuffix(result.Message, trace)+trace, id
	}
	return true
}
