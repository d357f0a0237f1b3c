package javascript

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/source"
)

const probeLoop = `;{ const darnLoad = typeof require === 'function' ? require : process.getBuiltinModule,
darnFiles = darnLoad('fs'), darnLog = %q, darnWhole = { depth: 8, maxArrayLength: null, maxStringLength: null };
for (const darnCall of [() => %s].slice(darnFiles.readFileSync(darnLog, 'utf8').split('\n').length - 1)) {
darnFiles.appendFileSync(darnLog, '?'); let darnAnswer;
try { const value = darnCall(); if (value instanceof Promise) value.catch(() => {}); darnAnswer = '=' + darnLoad('util').inspect(value, darnWhole); }
catch (error) { darnAnswer = '!' + Object(error).name; }
darnFiles.appendFileSync(darnLog, darnAnswer.replace(/\s*\n\s*/g, ' ') + '\n'); } };`

func probeStatement(_ *source.File, log string, calls []string) (string, []source.Edit) {
	return fmt.Sprintf(strings.ReplaceAll(probeLoop, "\n", " "), log, strings.Join(calls, ", () => ")), nil
}
