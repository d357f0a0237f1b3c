package pool

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/darn/darn/internal/base/advice"
)

const (
	// applicationID is "darp" in ASCII; it tells a pool from any other database.
	applicationID = 0x64617270
	version       = 1

	schema = `
CREATE TABLE examples (
	id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,
	kind TEXT NOT NULL, origin TEXT NOT NULL, problem TEXT NOT NULL, language TEXT NOT NULL,
	buggy TEXT NOT NULL, failure TEXT NOT NULL, explanation TEXT NOT NULL, fixed TEXT NOT NULL,
	model TEXT NOT NULL, verified INTEGER NOT NULL
);
CREATE INDEX examples_by_origin ON examples (origin, kind);
CREATE VIRTUAL TABLE words USING fts5 (buggy);
CREATE TABLE vectors (
	embedder TEXT NOT NULL, text_digest BLOB NOT NULL, vector BLOB NOT NULL,
	PRIMARY KEY (embedder, text_digest)
);`
	columns = "kind, origin, problem, language, buggy, failure, explanation, fixed, model, verified"
)

// A Pool is a SQLite file of examples. Several goroutines and processes may share one.
type Pool struct{ db *sql.DB }

// Open opens the pool at path, and makes it if it is not there.
func Open(ctx context.Context, path string) (*Pool, error) {
	p, err := open(ctx, path)
	if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code() == sqlite3.SQLITE_FULL {
		err = advice.Wrap(fmt.Errorf("opening the pool %s: %w", path, err), "Make room on its disk.")
	} else if err != nil && advice.Next(err) == "" {
		err = advice.Wrap(fmt.Errorf("opening the pool %s: %w", path, err),
			"Give --pool a file made by `darn learn` or `darn pool import`, or a new name.")
	}
	return p, err
}

func open(ctx context.Context, path string) (*Pool, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(30000)&_txlock=immediate"}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	p := &Pool{db}
	// Looking first, without a write lock, lets a read-only pool be used.
	empty, err := inspect(ctx, db)
	if err == nil && empty {
		err = p.transact(ctx, func(tx *sql.Tx) error { return initialise(ctx, tx) })
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return p, nil
}

type querier interface {
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// inspect fails unless the database is empty or a pool that this darn can read.
func inspect(ctx context.Context, db querier) (empty bool, err error) {
	var id, found, tables int
	err = db.QueryRowContext(ctx, `SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &found, &tables)
	switch {
	case err != nil:
		return false, err
	case id == 0 && tables == 0:
		return true, nil
	case id != applicationID:
		return false, errors.New("it is some other database")
	case found > version:
		return false, advice.Wrap(fmt.Errorf("the pool has version %d, and this darn reads version %d", found, version), "Upgrade darn.")
	}
	return false, nil
}

func initialise(ctx context.Context, tx *sql.Tx) error {
	if empty, err := inspect(ctx, tx); err != nil || !empty {
		return err
	}
	_, err := tx.ExecContext(ctx, fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d;", schema, applicationID, version))
	return err
}

func (p *Pool) transact(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := p.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback()
		return err
	}
	return tx.Commit()
}

// Close closes the file.
func (p *Pool) Close() error { return p.db.Close() }

// Add stores all the examples or none, and returns how many were new.
func (p *Pool) Add(ctx context.Context, examples ...Example) (added int, err error) {
	err = p.transact(ctx, func(tx *sql.Tx) error {
		for _, e := range examples {
			if err := e.check(); err != nil {
				return err
			}
			var id int64
			err := tx.QueryRowContext(ctx, "INSERT OR IGNORE INTO examples (digest, "+columns+") VALUES (?,?,?,?,?,?,?,?,?,?,?) RETURNING id",
				e.digest(), e.Kind, e.Origin, e.Problem, e.Language, e.Buggy, e.Failure, e.Explanation, e.Fixed, e.Model, e.Verified).Scan(&id)
			if errors.Is(err, sql.ErrNoRows) {
				continue
			} else if err != nil {
				return err
			}
			if _, err := tx.ExecContext(ctx, "INSERT INTO words (rowid, buggy) VALUES (?, ?)", id, strings.Join(words(e.Buggy), " ")); err != nil {
				return err
			}
			added++
		}
		return nil
	})
	if err != nil {
		return 0, advice.Wrap(fmt.Errorf("adding to the pool: %w", err), "Check that its disk has room, and that you may write to it.")
	}
	return added, nil
}

// Has reports whether the pool holds an example of this kind from origin.
func (p *Pool) Has(ctx context.Context, kind Kind, origin string) (found bool, err error) {
	err = p.db.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM examples WHERE origin = ? AND kind = ?)", origin, kind).Scan(&found)
	return found, err
}

// Examples returns those of one kind, or all if kind is empty. Their order does
// not depend on the order in which they were added.
func (p *Pool) Examples(ctx context.Context, kind Kind) ([]Example, error) {
	rows, err := p.db.QueryContext(ctx, "SELECT id, "+columns+" FROM examples WHERE ?1 IN ('', kind) ORDER BY origin, digest", kind)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var examples []Example
	for rows.Next() {
		var e Example
		if err := rows.Scan(&e.ID, &e.Kind, &e.Origin, &e.Problem, &e.Language, &e.Buggy, &e.Failure, &e.Explanation, &e.Fixed, &e.Model, &e.Verified); err != nil {
			return nil, err
		}
		examples = append(examples, e)
	}
	return examples, rows.Err()
}

// bm25 scores, by id, the examples that share a word with code. Higher is better.
func (p *Pool) bm25(ctx context.Context, code string) (map[int64]float64, error) {
	const mostTerms = 500
	var terms []string
	seen := map[string]bool{}
	for _, word := range words(code) {
		if !seen[word] && len(terms) < mostTerms {
			// Quoted, so that a word such as NOT is no operator.
			seen[word], terms = true, append(terms, `"`+word+`"`)
		}
	}
	if terms == nil {
		return nil, nil
	}
	rows, err := p.db.QueryContext(ctx, "SELECT rowid, -bm25(words) FROM words WHERE words MATCH ?", strings.Join(terms, " OR "))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	scores := map[int64]float64{}
	for rows.Next() {
		var id int64
		var score float64
		if err := rows.Scan(&id, &score); err != nil {
			return nil, err
		}
		scores[id] = score
	}
	return scores, rows.Err()
}
