package humanevalfix

import (
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/darn/darn/internal/research/suite/jsonl"
)

//go:embed helper/heldout.py
var heldOutHelper string

var plusTaskID = regexp.MustCompile(`"task_id":\s*"HumanEval/(\d+)"`)

// indexPlus indexes HumanEvalPlus (Liu et al., EvalPlus) by task number. It
// returns nil if the file is not there.
func indexPlus(dir string) (*jsonl.Index, error) {
	path := jsonl.Find(dir, "HumanEvalPlus")
	if path == "" {
		return nil, nil
	}
	return jsonl.NewIndex(jsonl.Lines(path), func(line jsonl.Line) (string, error) {
		match := plusTaskID.FindSubmatch(line.Text)
		if match == nil {
			return "", fmt.Errorf("%s: the line has no task_id such as HumanEval/0", line.Place())
		}
		return string(match[1]), nil
	})
}

// plusHarness returns a harness that compares the program with the reference on
// the task's extra inputs, or "" if it has none. The record goes to Python
// unparsed, as it may hold NaN and Infinity, which are not JSON.
func plusHarness(plus *jsonl.Index, r record, reference string) (string, error) {
	lines, err := plus.Lines(r.number())
	if err != nil || len(lines) == 0 {
		return "", err
	}
	// JSON's strings and arrays of strings are Python's too.
	arguments, err := json.Marshal([]string{r.EntryPoint, reference, base64.StdEncoding.EncodeToString(lines[0].Text)})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("\n%s\n\n_darn_compare(globals(), *%s)\n", heldOutHelper, arguments), nil
}
