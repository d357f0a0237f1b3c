package runbugrun

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/url"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver

	"github.com/darn/darn/internal/research/suite"
)

// The values of the language and split columns, by their numbers.
var (
	languageColumn = []string{"c", "cpp", "javascript", "java", "ruby", "python", "php", "go"}
	splitColumn    = []string{"train", "valid", "test"}
)

// database reads v2. It leaves out inactive rows, C# and the unfiltered split.
type database struct {
	db  *sql.DB
	eps tolerances
}

func isSQLite(path string) bool {
	const magic = "SQLite format 3\x00"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, len(magic))
	_, err = io.ReadFull(file, head)
	return err == nil && string(head) == magic
}

func openDatabase(path string) (suite.Reader, error) {
	eps, err := readTolerances(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&immutable=1"}).String())
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec(`SELECT bugs.buggy_code, tests.input FROM bugs, tests LIMIT 0`); err != nil {
		db.Close()
		return nil, fmt.Errorf("%s is not RunBugRun's database: %w", path, err)
	}
	return &database{db, eps}, nil
}

func (d *database) Bugs(ctx context.Context, _ suite.Filter) iter.Seq2[suite.Bug, error] {
	return func(yield func(suite.Bug, error) bool) {
		if err := d.scan(ctx, func(bug suite.Bug) bool { return yield(bug, nil) }); err != nil {
			yield(suite.Bug{}, fmt.Errorf("reading the bugs table: %w", err))
		}
	}
}

func (d *database) scan(ctx context.Context, visit func(suite.Bug) bool) error {
	rows, err := d.db.QueryContext(ctx, `
		SELECT id, language, split, ifnull(problem_id, ''), ifnull(buggy_code, ''), ifnull(fixed_code, ''),
		       ifnull(change_count, 0), ifnull(buggy_main_class, ''), ifnull(label_ids, ''), ifnull(runtime_errors, '')
		FROM bugs
		WHERE active IN (1, 't', 'true') AND language BETWEEN 0 AND ? AND split BETWEEN 0 AND ?
		ORDER BY id`, len(languageColumn)-1, len(splitColumn)-1)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var r Record
		var language, split int
		var labels, runtimeErrors []byte
		if err := rows.Scan(&r.ID, &language, &split, &r.ProblemID, &r.BuggyCode, &r.FixedCode,
			&r.ChangeCount, &r.BuggyMainClass, &labels, &runtimeErrors); err != nil {
			return err
		}
		// Both columns only group a report's rows, so a bug is usable without them.
		var labelIDs []json.Number
		_ = json.Unmarshal(labels, &labelIDs)
		_ = json.Unmarshal(runtimeErrors, &r.Errors)
		for _, id := range labelIDs {
			r.Labels = append(r.Labels, id.String())
		}
		if !visit(r.bug(languageColumn[language], splitColumn[split], d.tests, d.eps)) {
			return nil
		}
	}
	return rows.Err()
}

func (d *database) tests(ctx context.Context, problem string) ([]Test, error) {
	rows, err := d.db.QueryContext(ctx, `
		SELECT id, ifnull(input, ''), ifnull(output, '') FROM tests
		WHERE problem_id = ? AND active IN (1, 't', 'true') ORDER BY id`, problem)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var tests []Test
	for rows.Next() {
		test := Test{ProblemID: problem}
		if err := rows.Scan(&test.ID, &test.Input, &test.Output); err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return tests, rows.Err()
}

func (d *database) Close() error { return d.db.Close() }
