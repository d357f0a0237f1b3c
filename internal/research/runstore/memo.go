package runstore

import (
	"database/sql"
	"encoding/json"
)

var memoFormat = format{name: "cache of checks", applicationID: 0x64726e63, version: 1, schema: `
	CREATE TABLE facts (key TEXT PRIMARY KEY, fact TEXT NOT NULL) WITHOUT ROWID`}

// A Memo keeps facts between runs. What it cannot read or write is simply found
// out again, and a nil Memo keeps nothing.
type Memo struct{ db *sql.DB }

// OpenMemo opens the file at path, or makes it.
func OpenMemo(path string) (*Memo, error) {
	db, err := memoFormat.open(path, true)
	if err != nil {
		return nil, err
	}
	return &Memo{db}, nil
}

// Recall fills in fact and reports whether it was known.
func (m *Memo) Recall(key string, fact any) bool {
	return m != nil && scanJSON(m.db.QueryRow(`SELECT fact FROM facts WHERE key = ?`, key), fact) == nil
}

// Remember keeps a fact.
func (m *Memo) Remember(key string, fact any) {
	if text, err := json.Marshal(fact); m != nil && err == nil {
		_, _ = m.db.Exec(`REPLACE INTO facts VALUES (?, ?)`, key, string(text))
	}
}

// Close closes the file.
func (m *Memo) Close() error {
	if m == nil {
		return nil
	}
	return m.db.Close()
}
