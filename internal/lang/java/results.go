package java

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/darn/darn/internal/lang"
)

// doneFields is the length of the helper's "done" id outcome cpu message expected actual.
const doneFields = 7

func decodeResult(done []string) lang.Result {
	cpu, _ := strconv.ParseInt(done[3], 10, 64)
	return lang.Result{
		ID: done[1], Outcome: lang.Outcome(done[2]), Duration: time.Duration(cpu) * time.Microsecond,
		Message: lang.Clip(strings.TrimSpace(done[4])), Expected: done[5], Actual: done[6],
	}
}

// comparison matches the message of assertEquals in JUnit 4 and 5.
var comparison = regexp.MustCompile(`(?s)expected: ?(?:[\w.$]+)?<(.*?)> but was: ?(?:[\w.$]+)?<(.*?)>\s*(?:\n|$)`)

// results gathers tests in order. The invocations of a parameterised test share
// an id, and its result is that of the first to fail.
type results struct {
	list []lang.Result
	at   map[string]int
}

// add returns the test's result so far, and reports whether its outcome is new.
func (r *results) add(result lang.Result) (_ lang.Result, news bool) {
	if result.Outcome != lang.Skip {
		result.Cases = max(result.Cases, 1)
	}
	if result.Outcome == lang.Fail && result.Expected+result.Actual == "" {
		if sides := comparison.FindStringSubmatch(result.Message); sides != nil {
			result.Expected, result.Actual = sides[1], sides[2]
		}
	}
	i, seen := r.at[result.ID]
	if !seen {
		if r.at == nil {
			r.at = map[string]int{}
		}
		r.at[result.ID], r.list = len(r.list), append(r.list, result)
		return result, true
	}
	before := r.list[i]
	if !before.Outcome.Failed() && result.Outcome != lang.Skip {
		r.list[i] = result
	}
	r.list[i].Duration, r.list[i].Cases = before.Duration+result.Duration, before.Cases+result.Cases
	return r.list[i], r.list[i].Outcome != before.Outcome
}

// setupSuffix ends the id of a failure of a whole class, outside its tests.
const setupSuffix = "#initializationError"

// report counts a class that could not start as a build error: it is no test,
// and no run would ever show it passing.
func (r *results) report() lang.Report {
	var report lang.Report
	for _, result := range r.list {
		class, isSetup := strings.CutSuffix(result.ID, setupSuffix)
		if !isSetup {
			report.Results = append(report.Results, result)
		} else if result.Outcome.Failed() {
			report.BuildError += class + ": " + result.Message + "\n"
		}
	}
	return report
}

// classOf returns the one of classes that holds a test, perhaps in a nested class, or "".
func classOf(id string, classes []string) string {
	class, _, _ := strings.Cut(id, "#")
	for !slices.Contains(classes, class) {
		nested := strings.LastIndexByte(class, '$')
		if nested < 0 {
			return ""
		}
		class = class[:nested]
	}
	return class
}

// nameFiles gives each result the file that its class is named after. Of
// several, it prefers one in the folder of the class's package.
func nameFiles(list []lang.Result, files []string) {
	if len(list) == 0 {
		return
	}
	byName := map[string][]string{}
	for _, file := range files {
		byName[path.Base(file)] = append(byName[path.Base(file)], file)
	}
	for i, result := range list {
		class, _, _ := strings.Cut(result.ID, "#")
		class, _, _ = strings.Cut(class, "$")
		want := strings.ReplaceAll(class, ".", "/") + ".java"
		for _, file := range byName[path.Base(want)] {
			if list[i].File == "" || strings.HasSuffix("/"+file, "/"+want) {
				list[i].File = file
			}
		}
	}
}
