package runstore

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/research/suite/jsonl"
)

type label struct {
	ID      jsonl.ID `json:"id"`
	Variant string   `json:"variant"`
	Rank    int      `json:"rank"`
	Correct *bool    `json:"correct"`
	Reason  string   `json:"reason"`
	By      string   `json:"by"`
}

// ImportLabels records judgements of correctness from a file of lines such as
// {"id": 7249, "correct": true}, all of them or none. A line without "rank" is
// about the bug's first plausible patch. It returns how many there were.
func (s *Store) ImportLabels(path string) (int, error) {
	count := 0
	err := transact(s.db, func(tx *sql.Tx) error {
		for line, err := range jsonl.Lines(path) {
			if err != nil {
				return err
			}
			if err := importLabel(tx, line); err != nil {
				return advice.Wrap(err, `No label was imported. Write each line as {"id": 7249, "correct": true}, with "reason", "rank" and "variant" if needed.`)
			}
			count++
		}
		return nil
	})
	return count, err
}

func importLabel(tx *sql.Tx, line jsonl.Line) error {
	var l label
	if err := line.Decode(&l); err != nil {
		return err
	} else if l.ID == "" || l.Correct == nil {
		return fmt.Errorf(`%s: "id" or "correct" is missing`, line.Place())
	}
	var result Result
	if err := scanJSON(tx.QueryRow(selectResult, string(l.ID)), &result); errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%s: the run has no bug %s", line.Place(), l.ID)
	} else if err != nil {
		return err
	}
	if result.Posed != nil && *l.Correct && strings.TrimSpace(l.Reason) == "" {
		return fmt.Errorf(`%s: a patch counts as the equal of a commit only with a "reason"`, line.Place())
	}
	for i, patch := range result.Patches {
		if patch.Variant == l.Variant && (patch.Rank == l.Rank || l.Rank == 0 && patch.Plausible) {
			patch.Correct, patch.Reason, patch.LabelledBy = l.Correct, l.Reason, l.By
			result.Patches[i] = patch
			return put(tx, result)
		}
	}
	return fmt.Errorf("%s: bug %s has no such patch", line.Place(), l.ID)
}
