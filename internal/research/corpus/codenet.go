package corpus

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/suite/jsonl"
	"github.com/darn/darn/internal/source"
)

// openCodeNet reads Project CodeNet: metadata/PROBLEM.csv lists the submissions
// in data/PROBLEM/LANGUAGE, and derived/input_output has a sample test.
func openCodeNet(dir string) (problems []string, read func(string) ([]submission, []givenTest, error)) {
	entries, _ := os.ReadDir(filepath.Join(dir, "metadata"))
	for _, entry := range entries {
		if problem, ok := strings.CutSuffix(entry.Name(), ".csv"); ok && problem != "problem_list" && problem[0] != '.' {
			problems = append(problems, problem)
		}
	}
	return problems, func(problem string) ([]submission, []givenTest, error) {
		submissions, err := readCodeNetSubmissions(dir, problem)
		sample := filepath.Join(dir, "derived", "input_output", "data", problem)
		input, inputErr := os.ReadFile(filepath.Join(sample, "input.txt"))
		output, outputErr := os.ReadFile(filepath.Join(sample, "output.txt"))
		if inputErr != nil || outputErr != nil {
			return submissions, nil, err
		}
		return submissions, []givenTest{{Input: source.Decode(input), Output: new(source.Decode(output))}}, err
	}
}

var codeNetColumns = []string{"submission_id", "user_id", "date", "language", "filename_ext", "status"}

func readCodeNetSubmissions(dir, problem string) ([]submission, error) {
	path := filepath.Join(dir, "metadata", problem+".csv")
	rows, err := readTable(path, codeNetColumns)
	if err != nil {
		return nil, advice.Wrap(fmt.Errorf("%s: %w", path, err), "It must be comma-separated, with the columns %s.", strings.Join(codeNetColumns, ", "))
	}
	date := func(row map[string]string) int { n, _ := strconv.Atoi(row["date"]); return n }
	slices.SortStableFunc(rows, func(a, b map[string]string) int { return cmp.Compare(date(a), date(b)) })
	var submissions []submission
	for _, row := range rows {
		s := submission{ID: jsonl.ID(row["submission_id"]), User: jsonl.ID(row["user_id"]), Language: row["language"], Status: row["status"]}
		name := filepath.Join("data", problem, row["language"], row["submission_id"]+"."+row["filename_ext"])
		// A submission whose file is absent keeps no code, and is counted as such.
		if s.language() != nil && filepath.IsLocal(name) {
			code, _ := os.ReadFile(filepath.Join(dir, name))
			s.Code = string(code)
		}
		submissions = append(submissions, s)
	}
	return submissions, nil
}

func readTable(path string, required []string) ([]map[string]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(strings.NewReader(source.Decode(data))).ReadAll()
	if err != nil || len(records) == 0 {
		return nil, err
	}
	var header []string
	for _, name := range records[0] {
		header = append(header, strings.ToLower(strings.TrimSpace(name)))
	}
	for _, name := range required {
		if !slices.Contains(header, name) {
			return nil, fmt.Errorf("the column %s is missing", name)
		}
	}
	var rows []map[string]string
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, value := range record {
			row[header[i]] = strings.TrimSpace(value)
		}
		if row[required[0]] != "" {
			rows = append(rows, row)
		}
	}
	return rows, nil
}
