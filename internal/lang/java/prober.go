package java

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/source"
)

// probeLoop uses a switch, since lambdas start slowly and see only final variables.
const probeLoop = `try (java.io.FileOutputStream darnLog = new java.io.FileOutputStream(%[1]q, true)) {
int darnNext = 0; for (byte darnByte : java.nio.file.Files.readAllBytes(java.nio.file.Paths.get(%[1]q))) { if (darnByte == 10) darnNext++; }
for (; darnNext < %[2]d; darnNext++) { darnLog.write(63); java.lang.String darnAnswer;
try { java.lang.Object darnValue = null; switch (darnNext) { %[3]s }
darnAnswer = java.util.Arrays.deepToString(new java.lang.Object[] {darnValue}); darnAnswer = "=".concat(darnAnswer.substring(1, darnAnswer.length() - 1)); }
catch (java.lang.Exception | java.lang.StackOverflowError | java.lang.AssertionError darnError) { darnAnswer = "!".concat(darnError.getClass().getSimpleName()); }
darnLog.write(darnAnswer.replace('\n', ' ').concat("\n").getBytes("UTF-8")); }
} catch (java.io.IOException darnError) { throw new java.io.UncheckedIOException(darnError); };`

func probeStatement(_ *source.File, log string, calls []string) (string, []source.Edit) {
	var arms strings.Builder
	for i, call := range calls {
		fmt.Fprintf(&arms, "case %d: darnValue = %s; break; ", i, call)
	}
	return fmt.Sprintf(strings.ReplaceAll(probeLoop, "\n", " "), log, len(calls), arms.String()), nil
}
