package golang

import "github.com/darn/darn/internal/lang"

var valueLog = lang.ValueLog{
	Prelude: `import (darnfmt "fmt"; darnos "os")`,
	Statement: `func() {
	var darnValue interface{}
	defer func() {
		if cause := recover(); cause != nil {
			darnValue = darnfmt.Sprint("panics: ", cause)
		} else if text, ok := darnValue.(string); ok {
			darnValue = darnfmt.Sprintf("%q", text)
		}
		if log, err := darnos.OpenFile("` + lang.ValueLogPath + `", darnos.O_APPEND|darnos.O_CREATE|darnos.O_WRONLY, 0600); err == nil {
			darnfmt.Fprintf(log, "$N:%.300s\x1e", darnfmt.Sprintf("%+v", darnValue))
			log.Close()
		}
	}()
	darnValue = $X
}();`,
}
