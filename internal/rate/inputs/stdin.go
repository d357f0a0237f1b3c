package inputs

import (
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
)

// FromCases returns a maker of standard input, or nil if the cases give nothing
// to go by. It reads all cases side by side: a number is a count if, in every
// one of them, that many lines or words follow.
func FromCases(cases []lang.Case, seed uint64) *Maker {
	var f format
	for _, c := range cases {
		if len(c.Input) > longestOwn || strings.TrimSpace(c.Input) == "" {
			continue
		}
		s := &sheet{input: c.Input}
		for line := range strings.Lines(strings.TrimRight(c.Input, " \t\r\n")) {
			s.lines = append(s.lines, strings.Fields(line))
		}
		f.sheets = append(f.sheets, s)
	}
	if len(f.sheets) == 0 {
		return nil
	}
	for f.any(func(s *sheet) bool { return len(s.lines) > 0 }) {
		if !f.readCountedLines() && !f.readLine() {
			f.readRest()
		}
	}
	var own []Input
	for _, s := range f.sheets {
		own = append(own, Input{Text: s.input, root: joined(s.parts, "")})
	}
	m := newMaker(own, seed)
	m.keepConstants = true
	return m
}

// A sheet is one case while it is read.
type sheet struct {
	input string
	// lines are the words that are left, and parts what was made of the others.
	lines [][]string
	parts []*value
	// numbers are those so far that may be counts. All sheets have as many.
	numbers []int
}

type format struct{ sheets []*sheet }

func (f format) any(holds func(*sheet) bool) bool { return slices.ContainsFunc(f.sheets, holds) }

func (f format) all(holds func(*sheet) bool) bool {
	return !f.any(func(s *sheet) bool { return !holds(s) })
}

func (f format) constant(of func(*sheet) int) bool {
	return f.all(func(s *sheet) bool { return of(s) == of(f.sheets[0]) })
}

// counts returns each way in which a number so far may give a count.
func (f format) counts() []func(*sheet) int {
	var counts []func(*sheet) int
	for _, rule := range [][2]int{{1, 0}, {1, -1}, {1, 1}, {2, 0}} {
		for i := range f.sheets[0].numbers {
			count := func(s *sheet) int { return s.numbers[i]*rule[0] + rule[1] }
			if rule == [2]int{1, 0} || !f.constant(count) {
				counts = append(counts, count)
			}
		}
	}
	return counts
}

func (f format) counted(size func(*sheet) int) bool {
	return f.any(func(s *sheet) bool { return size(s) > 1 }) && slices.ContainsFunc(f.counts(), func(count func(*sheet) int) bool {
		return f.all(func(s *sheet) bool { return size(s) == count(s) })
	})
}

// readCountedLines reads as many lines as a count says, if what is then left makes sense.
func (f format) readCountedLines() bool {
	for _, count := range f.counts() {
		if f.any(func(s *sheet) bool { return count(s) < 0 || count(s) > len(s.lines) }) || f.all(func(s *sheet) bool { return count(s) < 2 }) {
			continue
		}
		left := func(s *sheet) int { return len(s.lines) - count(s) }
		countsItself := func(s *sheet) bool {
			return left(s) > 0 && len(s.lines[count(s)]) == 1 && wholeNumber(s.lines[count(s)][0]) == left(s)-1
		}
		// A line of another shape may come first, and make up the number by chance.
		even := f.all(func(s *sheet) bool { return count(s) < 2 || len(s.lines[0]) == len(s.lines[1]) })
		leads := f.counted(func(s *sheet) int { return len(slices.Concat(s.lines[:min(len(s.lines), 1)]...)) })
		if f.all(func(s *sheet) bool { return left(s) == 0 }) && (even || !leads) ||
			even && (f.constant(left) && !f.constant(count) || f.counted(left) || f.all(countsItself)) {
			f.readLines(count, true)
			return true
		}
	}
	return false
}

// readRest reads lines that no count explains, and keeps a last line that ends every input.
func (f format) readRest() {
	last := func(s *sheet) string { return strings.Join(s.lines[len(s.lines)-1], " ") + "\n" }
	if f.any(func(s *sheet) bool { return len(s.lines) == 0 }) || f.any(func(s *sheet) bool { return last(s) != last(f.sheets[0]) }) {
		f.readLines(func(s *sheet) int { return len(s.lines) }, len(f.sheets[0].numbers) > 0)
		return
	}
	f.readLines(func(s *sheet) int { return len(s.lines) - 1 }, len(f.sheets[0].numbers) > 0)
	for _, s := range f.sheets {
		s.parts, s.lines = append(s.parts, verbatim(last(s))), nil
	}
}

func (f format) readLines(count func(*sheet) int, rigid bool) {
	var all [][]string
	for _, s := range f.sheets {
		all = append(all, s.lines[:count(s)]...)
	}
	even := f.all(func(s *sheet) bool {
		return !slices.ContainsFunc(s.lines[:count(s)], func(words []string) bool { return len(words) != len(s.lines[0]) })
	})
	alike := !slices.ContainsFunc(all, func(words []string) bool { return len(words) != len(all[0]) })
	anyColumn, byColumn := readerOf(slices.Concat(all...)), columnReaders(all)
	for _, s := range f.sheets {
		block := &value{kind: list, rigid: rigid, glue: []string{"", "", ""}}
		for _, words := range s.lines[:count(s)] {
			row := fields(words, byColumn)
			if !alike && even {
				row = listOf(words, anyColumn, true)
			} else if !alike && len(words) > 0 {
				// It says what the line holds: a count, or a command.
				row.glue[0], row.items[0] = words[0], verbatim("")
			}
			block.items = append(block.items, row)
		}
		s.parts, s.lines = append(s.parts, block), s.lines[count(s):]
	}
}

// readLine reads one line that every case has, unless lines like it follow to the end.
func (f format) readLine() bool {
	if f.any(func(s *sheet) bool { return len(s.lines) == 0 }) {
		return false
	}
	const mostLines = 12
	left, width := func(s *sheet) int { return len(s.lines) }, func(s *sheet) int { return len(s.lines[0]) }
	if len(f.sheets[0].parts) >= mostLines || !f.constant(left) && len(f.sheets[0].parts) > 2 && !f.constant(width) && !f.counted(width) {
		return false
	}
	var lines [][]string
	for _, s := range f.sheets {
		lines = append(lines, s.lines[0])
	}
	read := readerOf(slices.Concat(lines...))
	var row func(*sheet) *value
	switch counted := f.counted(width); {
	case !counted && f.constant(width):
		row = f.fieldsReader(lines)
	case !counted && f.all(func(s *sheet) bool { return width(s) > 0 && wholeNumber(s.lines[0][0]) == width(s)-1 }):
		row = func(s *sheet) *value {
			return joined([]*value{parseNumber(s.lines[0][0]), listOf(s.lines[0][1:], read, true)}, " ")
		}
	default:
		row = func(s *sheet) *value { return listOf(s.lines[0], read, len(s.numbers) > 0) }
	}
	for _, s := range f.sheets {
		s.parts, s.lines = append(s.parts, row(s)), s.lines[1:]
	}
	return true
}

// fieldsReader reads a line of fixed width, and remembers its numbers.
func (f format) fieldsReader(lines [][]string) func(*sheet) *value {
	readers := columnReaders(lines)
	var numbers []int
	for i := range readers {
		length := func(s *sheet) int { return len(s.lines[0][i]) }
		if f.counted(length) && !f.constant(length) {
			readers[i] = asText // a string of digits
		} else if f.all(func(s *sheet) bool { return wholeNumber(s.lines[0][i]) >= 0 }) {
			numbers = append(numbers, i)
		}
	}
	return func(s *sheet) *value {
		for _, i := range numbers {
			s.numbers = append(s.numbers, wholeNumber(s.lines[0][i]))
		}
		return fields(s.lines[0], readers)
	}
}

// wholeNumber is negative for a word that is none.
func wholeNumber(word string) int {
	if v := parseNumber(word); v != nil && v.kind == integer && v.glue[2] == "" {
		return int(v.number)
	}
	return -1
}

type wordReader func(string) *value

func asText(word string) *value { return newText(word, "") }

// readerOf reads words as numbers only if all of them are.
func readerOf(words []string) wordReader {
	binary, long := true, false
	for _, word := range words {
		if v := parseNumber(word); v == nil || v.glue[2] != "" {
			return asText
		}
		binary, long = binary && strings.Trim(word, "01") == "", long || len(word) > 3 && strings.Count(word, "1") > 1
	}
	if binary && long {
		return asText
	}
	return parseNumber
}

func columnReaders(lines [][]string) []wordReader {
	var columns [][]string
	for _, words := range lines {
		for i, word := range words {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			columns[i] = append(columns[i], word)
		}
	}
	var readers []wordReader
	for _, column := range columns {
		readers = append(readers, readerOf(column))
	}
	return readers
}

func fields(words []string, readers []wordReader) *value {
	var items []*value
	for i, word := range words {
		items = append(items, readers[i](word))
	}
	row := joined(items, " ")
	row.glue[len(items)] = "\n"
	return row
}

func listOf(words []string, read wordReader, rigid bool) *value {
	row := &value{kind: list, rigid: rigid, glue: []string{"", " ", "\n"}}
	for _, word := range words {
		row.items = append(row.items, read(word))
	}
	return row
}
