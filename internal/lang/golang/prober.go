package golang

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/source"
)

const probeImports = `; import (darn_fmt "fmt"; darn_os "os"; darn_strings "strings")`

const probeLoop = `{ darnDone, _ := darn_os.ReadFile(%[1]q); darnLog, _ := darn_os.OpenFile(%[1]q, darn_os.O_APPEND|darn_os.O_WRONLY, 0);
darnShow := func(values ...interface{}) string { return darn_strings.TrimSuffix(darn_fmt.Sprintln(values...), "\n") };
for darnNext := darn_strings.Count(string(darnDone), "\n"); darnNext < %[2]d; darnNext++ {
darnLog.WriteString("?"); darnAnswer := "!panic";
func() { defer func() { recover() }(); switch darnNext { %[3]s } }();
darnLog.WriteString(darn_strings.Replace(darnAnswer, "\n", " ", -1) + "\n") }; darnLog.Close() };`

func probeStatement(tests *source.File, log string, calls []string) (string, []source.Edit) {
	var arms strings.Builder
	for i, call := range calls {
		fmt.Fprintf(&arms, `case %d: darnAnswer = "=" + darnShow(%s); `, i, call)
	}
	var edits []source.Edit
	if clause := packageClause.FindStringIndex(tests.Text); clause != nil {
		edits = append(edits, source.Edit{Start: clause[1], End: clause[1], New: probeImports})
	}
	return fmt.Sprintf(strings.ReplaceAll(probeLoop, "\n", " "), log, len(calls), arms.String()), edits
}
