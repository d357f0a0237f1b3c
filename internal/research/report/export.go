package report

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"github.com/darn/darn/internal/research/runstore"
)

// ExportResults writes each bug's whole result as a line of JSON.
func ExportResults(w io.Writer, run Run) error {
	return exportLines(w, run, func(r runstore.Result) any { return r })
}

// ExportCandidates writes the patches as darn eval reads them. A valid bug
// without one gets an empty list, so that both runs count the same bugs.
func ExportCandidates(w io.Writer, run Run) error {
	return exportLines(w, run, func(r runstore.Result) any {
		if r.Status == runstore.Invalid {
			return nil
		}
		line := struct {
			ID    any `json:"id"`
			Preds any `json:"preds"`
		}{ID: r.ID}
		if number, err := strconv.ParseInt(r.ID, 10, 64); err == nil && strconv.FormatInt(number, 10) == r.ID {
			line.ID = number
		}
		variants := map[string][]string{}
		for _, patch := range r.Patches {
			if patch.Program != "" || run.Header.Kind == runstore.Eval {
				variants[patch.Variant] = append(variants[patch.Variant], string(patch.Program))
			}
		}
		line.Preds = variants
		if lone, ok := variants[""]; len(variants) == 0 || ok && len(variants) == 1 {
			line.Preds = append([]string{}, lone...)
		}
		return line
	})
}

func exportLines(w io.Writer, run Run, lineOf func(runstore.Result) any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for result, err := range run.Results {
		if err != nil {
			return err
		}
		if line := lineOf(result); line != nil {
			if err := encoder.Encode(line); err != nil {
				return err
			}
		}
	}
	return nil
}

// ExportDiffs writes each plausible patch to dir as ID[.VARIANT].RANK.diff,
// with names escaped as in a URL.
func ExportDiffs(dir string, run Run) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for result, err := range run.Results {
		if err != nil {
			return err
		}
		for _, patch := range result.Patches {
			if !patch.Plausible {
				continue
			}
			name := fmt.Sprintf("%s%s.%d.diff", result.ID, when(patch.Variant != "", ".%s", patch.Variant), patch.Rank)
			if err := os.WriteFile(filepath.Join(dir, url.PathEscape(name)), []byte(patch.Diff), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
