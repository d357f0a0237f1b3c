package runstore

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/darn/darn/internal/base/advice"
)

// A format is one kind of SQLite file. The file carries both numbers in its header.
type format struct {
	name                   string
	applicationID, version int
	schema                 string
}

// open opens a file of this format, and with create makes one that is missing
// or empty. The default rollback journal keeps the file whole by itself, so it
// can be copied and can live on a network disk.
func (f format) open(path string, create bool) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// SQLite takes a file of one byte for an empty database, and would write over it.
	if info, err := os.Stat(absolute); err == nil && (!info.Mode().IsRegular() || info.Size() == 1) {
		return nil, f.foreign(path)
	}
	mode := "rw"
	if create {
		mode = "rwc"
		if err := os.MkdirAll(filepath.Dir(absolute), 0o755); err != nil {
			return nil, err
		}
	}
	query := "mode=" + mode + "&_txlock=immediate&_pragma=busy_timeout(120000)"
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: absolute, RawQuery: query}).String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if create {
		err = transact(db, f.createIfEmpty)
	}
	if err == nil {
		err = f.verify(db, path)
	}
	if err != nil {
		db.Close()
		if cause, ok := errors.AsType[*sqlite.Error](err); ok && cause.Code() == sqlite3.SQLITE_NOTADB {
			return nil, f.foreign(path)
		} else if ok {
			return nil, unwritable("open", path, err)
		}
		return nil, err
	}
	return db, nil
}

func (f format) createIfEmpty(tx *sql.Tx) error {
	var tables int
	if err := tx.QueryRow(`SELECT count(*) FROM sqlite_schema`).Scan(&tables); err != nil || tables > 0 {
		return err
	}
	_, err := tx.Exec(fmt.Sprintf("%s; PRAGMA application_id = %d; PRAGMA user_version = %d", f.schema, f.applicationID, f.version))
	return err
}

func (f format) verify(db *sql.DB, path string) error {
	var id, version int
	err := db.QueryRow(`SELECT * FROM pragma_application_id, pragma_user_version`).Scan(&id, &version)
	switch {
	case err != nil:
		return err
	case id != f.applicationID:
		return f.foreign(path)
	case version != f.version:
		return advice.Wrap(fmt.Errorf("%s is a %s of version %d, and this darn reads version %d", path, f.name, version, f.version),
			"Use the darn that wrote it, or a newer one.")
	}
	return nil
}

func (f format) foreign(path string) error {
	return advice.Wrap(fmt.Errorf("%s is not a %s", path, f.name), "It was left as it is. Name another file.")
}

func unwritable(verb, path string, err error) error {
	return advice.Wrap(fmt.Errorf("cannot %s %s: %w", verb, path, err), "Make room or mend its permissions; the same command then resumes.")
}

func transact(db *sql.DB, change func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		_ = tx.Rollback() // The first error is the one to report.
		return err
	}
	return tx.Commit()
}
