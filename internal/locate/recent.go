package locate

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/project/git"
	"github.com/darn/darn/internal/source"
)

// A Revert is a patch that takes back one piece of recent work.
type Revert struct {
	Patch source.Patch
	// Commit is the short id of the commit that made it, or "" if it is uncommitted.
	Commit string
	// Age counts the commits since, with 0 for uncommitted work.
	Age int
}

// Bounds on the history that is read.
const (
	maxCommits      = 5
	maxChangedFiles = 40
	maxReadFiles    = 200
)

// Recent returns the hunks by which the sources differ from the last commit, and
// then from each of the few before it. It returns none without git.
func Recent(ctx context.Context, s *project.Subject) []Revert {
	if git.Root(s.Root) == "" {
		return nil
	}
	log, _ := git.Output(ctx, s.Root, "rev-list", "--first-parent", "--abbrev-commit", fmt.Sprint("--max-count=", maxCommits+1), "HEAD", "--")
	commits := strings.Fields(log)
	var reverts []Revert
	// newer holds the id of each file's content one step closer to the present.
	newer, known := map[string]string{}, map[source.Key]bool{}
	for age, commit := range commits {
		blobs, _ := git.Blobs(ctx, s.Root, commit)
		changed, read := 0, 0
		for _, path := range s.Sources {
			id := blobs[path]
			if id == "" || id == newer[path] {
				continue
			}
			newer[path] = id
			if file, _ := s.File(path); changed == maxChangedFiles || read == maxReadFiles || isCheckoutOf(file.Text, id) {
				continue
			}
			read++
			hunks := hunksBackTo(ctx, s, path, id)
			if len(hunks) > 0 {
				changed++
			}
			for _, hunk := range hunks {
				if key := hunk.Key(); !known[key] {
					known[key] = true
					revert := Revert{Patch: hunk, Age: age}
					if age > 0 {
						revert.Commit = commits[age-1]
					}
					reverts = append(reverts, revert)
				}
			}
		}
	}
	return reverts
}

// isCheckoutOf reports, without starting git, whether text is a blob's content, perhaps turned to CRLF.
func isCheckoutOf(text, blob string) bool {
	matches := func(content string) bool {
		object := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
		if len(blob) == 2*sha256.Size {
			return blob == fmt.Sprintf("%x", sha256.Sum256(object))
		}
		return blob == fmt.Sprintf("%x", sha1.Sum(object))
	}
	return matches(text) || matches(strings.ReplaceAll(text, "\r\n", "\n"))
}

func hunksBackTo(ctx context.Context, s *project.Subject, path, blob string) []source.Patch {
	old, err := git.Output(ctx, s.Root, "cat-file", "blob", blob)
	if err != nil || len(old) > project.MaxFileSize {
		return nil
	}
	// A checkout may have other line endings than the repository.
	file, _ := s.File(path)
	if strings.Contains(old, "\r\n") != (file.Newline() == "\r\n") {
		old = strings.ReplaceAll(strings.ReplaceAll(old, "\r\n", "\n"), "\n", file.Newline())
	}
	return file.Rewrite(old).Split()
}

func addRecent(evidence clues, reverts []Revert) {
	// A line among a thousand changed ones says little.
	lines := map[int]int{}
	for _, r := range reverts {
		first, last := r.Patch[0].File.Lines(r.Patch[0].Edits[0].Span())
		lines[r.Age] += last - first + 1
	}
	for _, r := range reverts {
		weight, reason := 0.7, "changed, not yet committed"
		if r.Age > 0 {
			weight, reason = 0.3/float64(r.Age), "changed in commit "+r.Commit
		}
		weight /= 1 + float64(lines[r.Age])/100
		file := r.Patch[0].File
		first, last := file.Lines(r.Patch[0].Edits[0].Span())
		for line := first; line <= last; line++ {
			evidence.add(file.Path, line, weight, reason)
		}
	}
}

// Within reports whether the hunk lies in one of the places.
func (r Revert) Within(places []Place) bool {
	file := r.Patch[0].File
	first, last := file.Lines(r.Patch[0].Edits[0].Span())
	return slices.ContainsFunc(places, func(p Place) bool { return p.holds(file.Path, first) && p.holds(file.Path, last) })
}
