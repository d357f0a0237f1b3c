package lang

// NotePrefix starts each line that a Recorder writes.
const NotePrefix = "@darn "

// A Recorder is the code with which a program notes values for synthesis.
//
// Its function takes a mark, which is a number below 512, and some values, and
// returns false. The first $LIMIT times for each mark, it appends to the file $PATH,
// in one write: a newline, NotePrefix, the mark, a space and a word for each value,
// and a newline. The words are:
//
//	12, -1.5      a number, or a character's code
//	t, f, z       true, false and null
//	s3:DIGEST     a text, with its length and a word that equal texts share
//	l3 a3 u3 m3   a list, an array, a set and a map, with their sizes
//	o, e          any other value, and one whose evaluation failed
type Recorder struct {
	// Helper defines the function, under the name $NAME.
	Helper string
	// Call calls it with the arguments $X, and Value makes an argument of the expression $X.
	Call, Value string
	// Catches says that the helper evaluates the values, and survives one that fails.
	Catches bool
	// NumbersOnly says that a value of another sort does not compile.
	NumbersOnly bool
}
