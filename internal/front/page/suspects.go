package page

import (
	"html/template"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/locate"
	"github.com/darn/darn/internal/source"
)

// A shadedFile is source with the suspicion of each line.
type shadedFile struct {
	Path string
	Rows []shadedRow
}

// A shadedRow with no Line stands for lines that are left out.
type shadedRow struct {
	Line int
	Code template.HTML
	// Shade is the score as a share of the highest.
	Score, Shade float64
	Reasons      string
	Patched      bool
}

const (
	maxShadedFiles = 5
	// A file of up to wholeFile lines is shown whole; a longer one around its likeliest.
	wholeFile      = 80
	likeliestLines = 15
)

func (v *repairView) shade() (files []shadedFile) {
	lines := v.Suspects
	if v.Ranking != nil {
		lines = v.Ranking.Lines
	}
	var paths []string
	byFile := map[string][]locate.Line{}
	for _, line := range lines {
		if line.Score <= 0 {
			break
		}
		if byFile[line.Path] == nil {
			paths = append(paths, line.Path)
		}
		byFile[line.Path] = append(byFile[line.Path], line)
	}
	for _, path := range paths[:min(len(paths), maxShadedFiles)] {
		if file, patched := v.original(path); v.stillHolds(file, byFile[path][0]) {
			files = append(files, shadeFile(newListing(path, file.Text, v.input.Redact), byFile[path], patched, lines[0].Score))
		}
	}
	return files
}

// original returns a file as it was before the best patch, and the lines which that changes.
func (v *repairView) original(path string) (*source.File, []int) {
	if len(v.Patches) > 0 {
		for _, change := range v.Patches[0].Edits {
			if change.File.Path != path {
				continue
			}
			var patched []int
			for _, edit := range change.Edits {
				for line, last := change.File.Lines(edit.Span()); line <= last; line++ {
					patched = append(patched, line)
				}
			}
			return change.File, patched
		}
	}
	// A file that is gone no longer holds its suspects.
	data, _ := os.ReadFile(filepath.Join(v.input.Root, path))
	return source.NewFile(path, string(data)), nil
}

// stillHolds is false once a stored result's file has moved on.
func (v *repairView) stillHolds(file *source.File, line locate.Line) bool {
	shown := func(code string) string { return v.input.Redact(strings.ToValidUTF8(code, "\uFFFD")) }
	return file.Text != "" && strings.Contains(shown(file.LineText(line.Line)), shown(line.Code))
}

func shadeFile(code listing, suspects []locate.Line, patched []int, highest float64) shadedFile {
	byLine, centers := map[int]locate.Line{}, slices.Clone(patched)
	for i, suspect := range suspects {
		if byLine[suspect.Line] = suspect; i < likeliestLines {
			centers = append(centers, suspect.Line)
		}
	}
	file, count := shadedFile{Path: code.Path}, countLines(code.Text)
	for line, skipping := 1, true; line <= count; line++ {
		near := func(center int) bool { return center-contextLines <= line && line <= center+contextLines }
		if count > wholeFile && !slices.ContainsFunc(centers, near) {
			skipping = true
			continue
		}
		if skipping && file.Rows != nil {
			file.Rows = append(file.Rows, shadedRow{})
		}
		skipping = false
		suspect := byLine[line]
		file.Rows = append(file.Rows, shadedRow{
			line, code.html(line, source.Span{}), suspect.Score, suspect.Score / highest, strings.Join(suspect.Reasons, "; "), slices.Contains(patched, line),
		})
	}
	return file
}
