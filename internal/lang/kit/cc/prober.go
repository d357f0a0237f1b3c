package cc

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/darn/darn/internal/source"
)

//go:embed helper/answers.h
var answers string

// Probe implements lang.Prober for C and C++.
func Probe(tests *source.File, log string, calls []string) (string, []source.Edit) {
	var arms strings.Builder
	for i, call := range calls {
		fmt.Fprintf(&arms, "case %d: DARN_ANSWER(%s); break; ", i, call)
	}
	statement := fmt.Sprintf(`{ int darn_next; FILE *darn_log = darn_open_log(%q, &darn_next); `+
		`for (; darn_next < %d; darn_next++) { fputs("?", darn_log); fflush(darn_log); `+
		`DARN_TRY switch (darn_next) { %s } DARN_CATCH fputs("\n", darn_log); } fclose(darn_log); };`, log, len(calls), arms.String())
	start := len(tests.Text) - len(strings.TrimPrefix(tests.Text, "\ufeff"))
	return statement, []source.Edit{{Start: start, End: start, New: answers}}
}
