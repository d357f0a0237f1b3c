package golang

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME($X)", Value: "func() interface{} { return $X }", Catches: true,
	Helper: `import (
	darnfmt "fmt"
	darnos "os"
	darnreflect "reflect"
)

var $NAME_counts [512]int

func $NAME(mark int, getters ...func() interface{}) bool {
	if $NAME_counts[mark]++; $NAME_counts[mark] > $LIMIT {
		return false
	}
	line := darnfmt.Sprint("\n@darn ", mark)
	for _, get := range getters {
		line += " " + $NAME_word(get)
	}
	if file, err := darnos.OpenFile("$PATH", darnos.O_WRONLY|darnos.O_APPEND|darnos.O_CREATE, 0644); err == nil {
		file.WriteString(line + "\n")
		file.Close()
	}
	return false
}

func $NAME_word(get func() interface{}) (word string) {
	word = "e"
	defer func() { recover() }()
	v := darnreflect.ValueOf(get())
	switch kind := v.Kind(); {
	case kind == darnreflect.Invalid, (kind == darnreflect.Ptr || kind == darnreflect.Func) && v.IsNil():
		return "z"
	case kind == darnreflect.Bool:
		return darnfmt.Sprint(v.Bool())[:1]
	case kind <= darnreflect.Float64:
		return darnfmt.Sprint(v.Convert(darnreflect.TypeOf(0.0)).Float())
	case kind == darnreflect.String:
		return darnfmt.Sprintf("s%d:%.20x", v.Len(), v.String())
	case kind == darnreflect.Slice, kind == darnreflect.Map:
		return darnfmt.Sprint("l", v.Len())
	}
	return "o"
}`,
}
