// Package unified reads other people's unified diffs, as git, diff, editors and
// chat tools save them, and applies them to a project's bytes.
package unified

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/source"
)

// MaxSize bounds a diff, in bytes.
const MaxSize = 8 << 20

// A Diff is what a text says of files, in order. A file may come more than once.
type Diff []entry

// An entry is one file's part in a diff.
type entry struct {
	// before and after are the file's names, and empty where it does not exist.
	before, after string
	// moved says that git named a rename, and copied a copy. Otherwise two
	// different names stand for one file.
	moved, copied bool
	// mode says that the diff sets a mode other than a plain file's, or changes one.
	mode  bool
	hunks []hunk
}

// A hunk replaces the lines that are not added with those that are not removed.
type hunk struct {
	// before and after are its 0-based places, or unplaced.
	before, after int
	lines         []line
}

const unplaced = -1

type line struct {
	mark byte // ' ', '-' or '+'
	text string
	// unended says that the line has no terminator.
	unended bool
}

var (
	colour      = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	specialMode = regexp.MustCompile(`^(?:new file mode|deleted file mode|new mode|old mode|index \S+) (12|16)0000$`)
	hunkHeader  = regexp.MustCompile(`^@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+(\d{1,9})(?:,(\d{1,9}))? *@@`)
	timestamp   = regexp.MustCompile(`\t.*$| +\d{4}-\d\d-\d\d \d\d:\d\d.*$`)
	bullet      = regexp.MustCompile(`^- \S`)
	pastHunk    = regexp.MustCompile("^(```|~~~|@@|diff -|From )")
)

// Parse reads every diff in data, and skips the prose or mail around them.
func Parse(data []byte) (Diff, error) {
	if len(data) > MaxSize {
		return nil, advice.Wrap(fmt.Errorf("the patch is larger than the limit of %d MiB", MaxSize>>20), "Leave generated files out of it.")
	}
	p := parser{lines: strings.Split(asWritten(source.Decode(data)), "\n")}
	for p.at < len(p.lines) {
		if err := p.next(); err != nil {
			return nil, err
		}
	}
	if len(p.diff) == 0 {
		return nil, advice.Wrap(errors.New("the patch names no file: it has no lines that start with --- and +++"),
			"Give the output of git diff or diff -u. git diff leaves out staged changes unless you add HEAD.")
	}
	return p.diff, nil
}

// Modes lists the files whose modes the diff sets. A patch holds only text.
func (d Diff) Modes() (names []string) {
	for _, e := range d {
		if e.mode {
			names = append(names, e.after)
		}
	}
	return names
}

// asWritten undoes what terminals and web pages do to a diff.
func asWritten(text string) string {
	if strings.HasPrefix(text, "\x1b[") || strings.Contains(text, "\n\x1b[") {
		text = colour.ReplaceAllString(text, "")
	}
	if strings.Contains(text, "\n\u00a0") || strings.Contains(text, "---\u00a0") {
		text = strings.ReplaceAll(text, "\u00a0", " ")
	}
	return text
}

// margin returns what stands before a diff, or a hunk, that starts at the first of the lines.
func margin(lines []string) string {
	text := strings.TrimLeft(lines[0], " \t>")
	margin := lines[0][:len(lines[0])-len(text)]
	names := strings.HasPrefix(text, "--- ") && len(lines) > 1 && strings.HasPrefix(lines[1], margin+"+++ ")
	if names || strings.HasPrefix(text, "diff --git ") || strings.HasPrefix(text, "@@") && hunkHeader.MatchString(text) {
		return margin
	}
	return ""
}

// Unindent takes the margin off an indented or quoted diff that starts at the
// first of the lines. Each diff in a reply may have its own.
func Unindent(lines []string) {
	margin := margin(lines)
	for i := 0; margin != "" && i < len(lines); i++ {
		rest, has := strings.CutPrefix(lines[i], margin)
		if !has && !isBlank(strings.TrimLeft(rest, " >")) {
			return
		}
		if lines[i] = rest; !has {
			lines[i] = ""
		}
	}
}

type parser struct {
	lines []string
	at    int
	diff  Diff
	// inGitHeader says that the last entry has had no names from --- and +++ yet.
	inGitHeader bool
}

func (p *parser) next() error {
	Unindent(p.lines[p.at:])
	text := strings.TrimRight(p.lines[p.at], " ")
	switch {
	case strings.HasPrefix(text, "diff --git "):
		names := strings.TrimPrefix(text, "diff --git ")
		// Unless git goes on to name them, the two names are equally long.
		half := len(names) / 2
		p.diff, p.inGitHeader = append(p.diff, named(names[:half], names[min(half+1, len(names)):])), true
	case p.namesAt(p.at):
		p.readNames()
	case strings.HasPrefix(text, "@@@"), strings.HasPrefix(text, "diff --cc "):
		return advice.Wrap(errors.New("the patch is the combined diff of a merge"), "Finish the merge, and give a diff against one parent.")
	case strings.HasPrefix(text, "@@") && len(p.diff) > 0:
		p.readHunk()
		return nil
	case text == "GIT binary patch", strings.HasPrefix(text, "Binary files ") && strings.HasSuffix(text, " differ"):
		return advice.Wrap(errors.New("the patch changes a binary file"), "Leave that file out of it.")
	case p.inGitHeader && specialMode.MatchString(text):
		e, kind := p.diff[len(p.diff)-1], "symbolic link"
		if strings.HasSuffix(text, "160000") {
			kind = "submodule"
		}
		return advice.Wrap(fmt.Errorf("the patch changes the %s %s, and darn tests only changes to text", kind, cmp.Or(e.after, e.before)),
			"Make that change by hand, and leave it out of the patch.")
	case p.inGitHeader:
		p.readGitHeader(text)
	}
	p.at++
	return nil
}

func (p *parser) namesAt(i int) bool {
	return i+1 < len(p.lines) && strings.HasPrefix(p.lines[i], "--- ") && strings.HasPrefix(p.lines[i+1], "+++ ")
}

func (p *parser) readNames() {
	e := named(p.lines[p.at][4:], p.lines[p.at+1][4:])
	p.at++
	if last := len(p.diff) - 1; !p.inGitHeader {
		p.diff = append(p.diff, e)
	} else if !p.diff[last].moved {
		p.diff[last].before, p.diff[last].after = e.before, e.after
	}
	p.inGitHeader = false
}

func (p *parser) readGitHeader(text string) {
	e := &p.diff[len(p.diff)-1]
	words := strings.SplitN(text+"  ", " ", 3)
	switch words[0] + " " + words[1] {
	case "new file":
		e.before, e.mode = "", strings.HasSuffix(text, " 100755")
	case "new mode":
		e.mode = true
	case "deleted file":
		e.after = ""
	case "rename from", "copy from":
		e.before, e.moved, e.copied = fileName(words[2]), true, words[0] == "copy"
	case "rename to", "copy to":
		e.after = fileName(words[2])
	}
}

// named drops the folders, such as a/ and b/, that only tell the two sides apart.
func named(before, after string) entry {
	before, after = fileName(before), fileName(after)
	beforeSide, beforeRest, _ := strings.Cut(before, "/")
	afterSide, afterRest, _ := strings.Cut(after, "/")
	oneSided := (before == "" || after == "") && len(beforeSide+afterSide) == 1
	if beforeRest+afterRest != "" && (oneSided || beforeSide != afterSide && beforeRest == afterRest) {
		before, after = beforeRest, afterRest
	}
	return entry{before: before, after: after}
}

func fileName(text string) string {
	name := strings.TrimSpace(timestamp.ReplaceAllString(text, ""))
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		name = unquoted
	}
	if name == "/dev/null" {
		return ""
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// readHunk goes by the header's counts if they fit, and else by how lines
// begin, since people and models edit diffs without recounting.
func (p *parser) readHunk() {
	h := hunk{before: unplaced, after: unplaced}
	numbers := hunkHeader.FindStringSubmatch(p.lines[p.at])
	p.at++
	p.inGitHeader = false
	end := p.looseExtent(p.at)
	if numbers != nil {
		var removed, added int
		h.before, removed = place(numbers[1], numbers[2])
		h.after, added = place(numbers[3], numbers[4])
		if counted, ok := p.count(removed, added); ok && !p.goesOn(counted) {
			end = counted
		}
	}
	for ; p.at < end; p.at++ {
		switch text := p.lines[p.at]; {
		case text == "":
			h.lines = append(h.lines, line{mark: ' '})
		case text[0] == '\t', !inHunk(text): // The space before it was lost.
			h.lines = append(h.lines, line{mark: ' ', text: text})
		case text[0] != '\\':
			h.lines = append(h.lines, line{mark: text[0], text: strings.TrimPrefix(text[1:], bom)})
		case len(h.lines) > 0:
			h.lines[len(h.lines)-1].unended = true
		}
	}
	e := &p.diff[len(p.diff)-1]
	e.hunks = append(e.hunks, h)
}

// place reads a range of a hunk's header. An empty range is named by the line before it.
func place(start, length string) (at, lines int) {
	at, _ = strconv.Atoi(start)
	if lines = 1; length != "" {
		lines, _ = strconv.Atoi(length)
	}
	return max(at-min(lines, 1), 0), lines
}

func inHunk(text string) bool { return text == "" || strings.IndexByte(" +-\\\t", text[0]) >= 0 }

// extent returns the end of the lines that look like a hunk's, less blank ones at the end.
func (p *parser) extent(from int) int {
	end := from
	for i := from; i < len(p.lines) && inHunk(p.lines[i]) && !p.endsHunk(i); i++ {
		if strings.TrimSpace(p.lines[i]) != "" {
			end = i + 1
		}
	}
	return end
}

// looseExtent goes on past lines without a mark, if changes follow them. To take
// those for prose would be to test only a part of the patch.
func (p *parser) looseExtent(from int) int {
	end := p.extent(from)
	for i := end; i < len(p.lines) && !pastHunk.MatchString(p.lines[i]) && !p.endsHunk(i); i++ {
		if i >= end && isChange(p.lines[i]) && !isMarkup(p.lines[i]) {
			end = p.extent(i)
		}
	}
	return end
}

func isChange(text string) bool { return strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") }

// isMarkup reports whether a line may be an item of a list in prose, or a rule.
func isMarkup(text string) bool { return bullet.MatchString(text) || strings.Trim(text, "-") == "" }

// endsHunk reports whether a line starts something else, where no counts tell.
func (p *parser) endsHunk(i int) bool {
	return p.namesAt(i) || p.signatureAt(i) || margin(p.lines[i:]) != ""
}

// signatureAt finds the line before git's version at the end of a mailed patch.
func (p *parser) signatureAt(i int) bool {
	return strings.TrimSpace(p.lines[i]) == "--" && i+1 < len(p.lines) && !inHunk(p.lines[i+1])
}

// count returns where a hunk with these numbers of lines would end.
func (p *parser) count(before, after int) (end int, ok bool) {
	for end = p.at; end < len(p.lines) && inHunk(p.lines[end]); end++ {
		text := p.lines[end] + " "
		if text[0] == '\\' {
			continue
		}
		nextFile := p.namesAt(end) && end+2 < len(p.lines) && strings.HasPrefix(p.lines[end+2], "@@")
		if nextFile || before <= 0 && after <= 0 {
			break
		}
		if text[0] != '+' {
			before--
		}
		if text[0] != '-' {
			after--
		}
	}
	// Empty lines at the end may only set the hunk apart from what follows.
	for end > p.at && p.lines[end-1] == "" {
		end--
	}
	return end, before == 0 && after == 0
}

// goesOn reports whether changes follow a counted hunk, rather than a list in prose.
func (p *parser) goesOn(from int) bool {
	rest := p.lines[from:p.extent(from)]
	return slices.ContainsFunc(rest, func(text string) bool {
		return isChange(text) && (rest[0] != "" || !isMarkup(text))
	})
}
