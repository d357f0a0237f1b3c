package golang

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	// A call may give several values.
	Call: "$NAME($X)", Value: "func() interface{} { return $NAME_one($X) }", Statement: "_ = $X;", Lines: "$NAME_lines()", Catches: true,
	Helper: `import (
	darnfmt "fmt"
	darnos "os"
	darnreflect "reflect"
	darnstrings "strings"
)
var $NAME_counts [512]int
func $NAME(mark int, getters ...func() interface{}) bool {
	if $LIMIT > 0 {
		if $NAME_counts[mark]++; $NAME_counts[mark] > $LIMIT {
			return false
		}
	}
	line := darnfmt.Sprint("\n@darn ", mark)
	for _, get := range getters {
		word, text := $NAME_show(get)
		if line += " " + word; $WIDTH > 0 {
			line += darnfmt.Sprintf(" %.$WIDTHs", darnstrings.Replace(text, "\n", " ", -1))
		}
	}
	if file, err := darnos.OpenFile("$PATH", darnos.O_WRONLY|darnos.O_APPEND|darnos.O_CREATE, 0644); err == nil {
		file.WriteString(line + "\n")
		file.Close()
	}
	return false
}
func $NAME_one(values ...interface{}) interface{} {
	if len(values) == 1 {
		return values[0]
	}
	return values
}
func $NAME_show(get func() interface{}) (word, text string) {
	defer func() {
		if cause := recover(); word == "" {
			word, text = "e", darnfmt.Sprint("panic: ", cause)
		}
	}()
	value := get()
	v := darnreflect.ValueOf(value)
	switch kind := v.Kind(); {
	case $WIDTH > 0 && kind == darnreflect.String:
		return "o", darnfmt.Sprintf("%q", value)
	case $WIDTH > 0:
		return "o", darnfmt.Sprintf("%+v", value)
	case kind == darnreflect.Invalid, (kind == darnreflect.Ptr || kind == darnreflect.Func) && v.IsNil():
		return "z", ""
	case kind == darnreflect.Bool:
		return darnfmt.Sprint(v.Bool())[:1], ""
	case kind <= darnreflect.Float64:
		return darnfmt.Sprint(v.Convert(darnreflect.TypeOf(0.0)).Float()), ""
	case kind == darnreflect.String:
		return darnfmt.Sprintf("s%d:%.20x", v.Len(), v.String()), ""
	case kind == darnreflect.Slice, kind == darnreflect.Map:
		return darnfmt.Sprint("l", v.Len()), ""
	}
	return "o", ""
}
func $NAME_lines() int {
	log, _ := darnos.ReadFile("$PATH")
	return darnstrings.Count(string(log), "\n")
}`,
}
