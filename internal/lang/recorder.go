package lang

import (
	"strconv"
	"strings"
)

// A Recorder is the code with which a program shows its values: to synthesis, to a
// model, and to the rating.
//
// Its function takes a mark and some values, and returns false. It appends to the
// file $PATH, in one write: a newline, NotePrefix, the mark, a space and a word for
// each value, and a newline. The words are:
//
//	12, -1.5      a number, or a character's code
//	t, f, z       true, false and null
//	s3:DIGEST     a text, with its length and a word that equal texts share
//	l3 a3 u3 m3   a list, an array, a set and a map, with their sizes
//	o, e          any other value, and one whose evaluation failed
//
// If $WIDTH is above 0, the word tells only whether it failed. It is followed by a
// space and about that much of the value as the language prints it, on one line, or by
// the failure's type, a colon and its message. If $LIMIT is above 0, marks are below 512, and each is logged
// only that often. $OWNED is 1 if nothing else sees the values, and otherwise 0.
type Recorder struct {
	// Helper defines the function, under the name $NAME.
	Helper string
	// Call calls it with the arguments $X, and Value makes an argument of the expression $X.
	Call, Value string
	// Statement evaluates $X, an expression of calls, and logs its failure under the
	// mark $N. It is on one line, and may stand before any statement of that line.
	Statement string
	// Lines is the number of newlines in the file.
	Lines string
	// Catches says that the helper evaluates the values, and survives one that fails.
	Catches bool
	// NumbersOnly says that values of other sorts have no words of their own.
	NumbersOnly bool
}

// NotePrefix starts each line of a value log.
const NotePrefix = "@darn "

// ValueLogPath stands for the log's path until there is a view to hold it.
const ValueLogPath = "@DARN_VALUE_LOG@"

// LogSettings fill in a Recorder's templates.
type LogSettings struct {
	Name, Path   string
	Limit, Width int
	Owned        bool
}

// Fill returns a template with the settings, and with x for $X.
func (s LogSettings) Fill(template, x string) string {
	owned := "0"
	if s.Owned {
		owned = "1"
	}
	return strings.NewReplacer("$NAME", s.Name, "$PATH", s.Path, "$LIMIT", strconv.Itoa(s.Limit), "$WIDTH", strconv.Itoa(s.Width), "$OWNED", owned, "$X", x).Replace(template)
}

// A Logged is a line of a log that has values as the language prints them.
type Logged struct {
	Mark int
	// Text is the value or, if Failed, why there is none. Bare says that the line has only its mark.
	Text         string
	Failed, Bare bool
}

// ReadLog skips what is not a whole line of the log.
func ReadLog(log string) (lines []Logged) {
	for line := range strings.Lines(log) {
		rest, marked := strings.CutPrefix(line, NotePrefix)
		rest, whole := strings.CutSuffix(rest, "\n")
		number, rest, valued := strings.Cut(rest, " ")
		word, text, _ := strings.Cut(rest, " ")
		if mark, err := strconv.Atoi(number); marked && whole && err == nil && mark >= 0 {
			lines = append(lines, Logged{Mark: mark, Text: text, Failed: word == "e", Bare: !valued})
		}
	}
	return lines
}
