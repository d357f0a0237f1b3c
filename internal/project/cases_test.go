package project

import (
	"slices"
	"strings"
	"testing"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
)

func TestCaseNames(t *testing.T) {
	for _, c := range []struct{ input, output, id string }{
		{"1.in", "1.out", "1"},
		{"1.in", "1.ans", "1"},
		{"1.IN", "1.OUT", "1"},
		{"input1", "output1", "1"},
		{"input01.txt", "output01.txt", "01"},
		{"input.txt", "output.txt", "case"},
		{"input-pos1", "output-pos1", "pos1"},
		{"sample 1.in.txt", "sample 1.out.txt", "sample 1"},
		{"big_input.txt", "big_expected_output.txt", "big"},
		{"in/7.txt", "out/7.txt", "7"},
		{"input/input00.txt", "output/output00.txt", "00"},
		{"secret/3.in", "secret/3.ans", "secret/3"},
		{"first/input.txt", "first/output.txt", "first"},
	} {
		dir := testenv.Project(t, map[string]string{c.input: "2", c.output: "4\n", "README.md": "", ".DS_Store": "", "a.out": "\x7fELF", "input.py": ""})
		got, err := ReadCases(dir)
		if want := []lang.Case{{ID: c.id, Input: "2\n", Output: "4\n"}}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s and %s: got %q, %v", c.input, c.output, got, err)
		}
	}
}

func TestCasesAsPeopleSaveThem(t *testing.T) {
	dir := testenv.Project(t, map[string]string{
		"10.in": "\xef\xbb\xbfa\r\nb\r\n", "10.out": "\xff\xfeo\x00k\x00\r\x00\n\x00",
		"2.in": "a\nb", "2.ans": "ok\n", "2.out": "what my program printed",
	})
	got, err := ReadCases(dir)
	want := []lang.Case{{ID: "2", Input: "a\nb\n", Output: "ok\n"}, {ID: "10", Input: "a\nb\n", Output: "ok\n"}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadCases(t *testing.T) {
	for cause, files := range map[string]map[string]string{
		"1.in has no expected output": {"1.in": "1"},
		"1.out has no input":          {"1.out": "1"},
		"would pass":                  {"1.in": "1", "1.out": "\n"},
		"same half of case 1":         {"1.in": "1", "input1": "2", "1.out": "1"},
		"no cases found":              {"notes.txt": ""},
	} {
		_, err := ReadCases(testenv.Project(t, files))
		if err == nil || !strings.Contains(err.Error(), cause) || advice.Next(err) == "" {
			t.Errorf("got %v, want %q with a next step", err, cause)
		}
	}
}
