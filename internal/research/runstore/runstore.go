// Package runstore keeps the results of a benchmark run in one SQLite file.
// Each result is one transaction, so a kill loses only the bugs in progress.
package runstore

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/darn/darn/internal/base/advice"
)

var runFormat = format{name: "run store", applicationID: 0x6461726e, version: 1, schema: `
	CREATE TABLE run (only INTEGER PRIMARY KEY CHECK (only = 1), header TEXT NOT NULL);
	CREATE TABLE results (bug TEXT PRIMARY KEY, result TEXT NOT NULL)`}

// A Store is safe for concurrent use, also by several processes.
type Store struct {
	Path   string
	Header Header
	db     *sql.DB
}

// Resume opens the store at path, or makes it. It refuses one that holds
// results of another run, unless fresh says to discard them.
func Resume(path string, header Header, fresh bool) (*Store, error) {
	db, err := runFormat.open(path, true)
	if err != nil {
		return nil, err
	}
	s := &Store{Path: path, db: db}
	err = transact(db, func(tx *sql.Tx) error {
		var results int
		if err := tx.QueryRow(`SELECT count(*) FROM results`).Scan(&results); err != nil {
			return err
		}
		if fresh || results == 0 {
			s.Header = header
			return restart(tx, header)
		}
		if err := scanJSON(tx.QueryRow(`SELECT header FROM run`), &s.Header); err != nil {
			return err
		}
		if differences := s.Header.Differences(header); len(differences) > 0 {
			return advice.Wrap(fmt.Errorf("%s holds another run: %s", path, strings.Join(differences, "; ")),
				"Name another file with --out, or add --fresh to discard its results.")
		}
		before := s.Header.Isolation
		// Without a toolchain, as when it submits to a cluster, a command runs nothing itself.
		if len(header.Toolchains) > 0 {
			s.Header.AddIsolation(header)
		}
		if s.Header.Isolation == before {
			return nil
		}
		return putHeader(tx, s.Header)
	})
	if err != nil {
		db.Close()
		if advice.Next(err) == "" {
			err = unwritable("write to", path, err)
		}
		return nil, err
	}
	return s, nil
}

func restart(tx *sql.Tx, header Header) error {
	if _, err := tx.Exec(`DELETE FROM results`); err != nil {
		return err
	}
	return putHeader(tx, header)
}

func putHeader(tx *sql.Tx, header Header) error {
	text, err := json.Marshal(header)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`REPLACE INTO run VALUES (1, ?)`, string(text))
	return err
}

// Open opens a store that exists.
func Open(path string) (*Store, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, advice.Wrap(fmt.Errorf("there is no run store at %s", path), "Name the file that darn bench or darn eval wrote with --out.")
	}
	db, err := runFormat.open(path, false)
	if err != nil {
		return nil, err
	}
	s := &Store{Path: path, db: db}
	if err := scanJSON(db.QueryRow(`SELECT header FROM run`), &s.Header); err != nil {
		db.Close()
		return nil, advice.Wrap(fmt.Errorf("%s holds no run: %w", path, err), "Repeat the command that made it.")
	}
	return s, nil
}

// Close closes the file.
func (s *Store) Close() error { return s.db.Close() }

// SaveHeader stores what has been added to the Header since the run began.
func (s *Store) SaveHeader() error {
	text, err := json.Marshal(s.Header)
	if err == nil {
		_, err = s.db.Exec(`UPDATE run SET header = ?`, string(text))
	}
	return err
}

// Put records a bug's result in place of any earlier one.
func (s *Store) Put(result Result) error {
	if err := transact(s.db, func(tx *sql.Tx) error { return put(tx, result) }); err != nil {
		return unwritable("write to", s.Path, err)
	}
	return nil
}

func put(tx *sql.Tx, result Result) error {
	text, err := json.Marshal(result)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`REPLACE INTO results VALUES (?, ?)`, result.ID, string(text))
	return err
}

const selectResult = `SELECT result FROM results WHERE bug = ?`

// Get returns a bug's result, if there is one.
func (s *Store) Get(id string) (result Result, found bool, err error) {
	err = scanJSON(s.db.QueryRow(selectResult, id), &result)
	if errors.Is(err, sql.ErrNoRows) {
		return result, false, nil
	}
	return result, err == nil, err
}

// Results yields every result in the order of the ids. It reads a page at a
// time, so that a slow reader never locks out a run that is still writing.
func (s *Store) Results() iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		for after := ""; ; {
			page, err := s.page(after)
			if err != nil {
				yield(Result{}, fmt.Errorf("cannot read %s: %w", s.Path, err))
			}
			if len(page) == 0 {
				return
			}
			for _, result := range page {
				if !yield(result, nil) {
					return
				}
				after = result.ID
			}
		}
	}
}

func (s *Store) page(after string) ([]Result, error) {
	rows, err := s.db.Query(`SELECT result FROM results WHERE bug > ? ORDER BY bug LIMIT 256`, after)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var page []Result
	for rows.Next() {
		var result Result
		if err := scanJSON(rows, &result); err != nil {
			return nil, err
		}
		page = append(page, result)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return page, nil
}

func scanJSON(row interface{ Scan(...any) error }, value any) error {
	var text []byte
	if err := row.Scan(&text); err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
