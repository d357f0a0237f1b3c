package watch

import "github.com/darn/darn/internal/lang"

// A Log keeps the start and the end of any amount of output.
type Log struct{ text []byte }

// Add appends text.
func (l *Log) Add(text string) {
	const slack = 256 << 10
	if l.text = append(l.text, text...); len(l.text) > slack {
		l.text = []byte(l.String())
	}
}

func (l *Log) String() string { return lang.Clip(string(l.text)) }
