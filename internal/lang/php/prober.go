package php

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/source"
)

const probeLoop = `$darnLog = %q;
foreach (\array_slice([fn() => %s], \substr_count(\file_get_contents($darnLog), "\n")) as $darnCall) {
\file_put_contents($darnLog, '?', \FILE_APPEND);
try { $darnAnswer = '=' . \json_encode($darnCall(), \JSON_PARTIAL_OUTPUT_ON_ERROR | \JSON_UNESCAPED_SLASHES | \JSON_UNESCAPED_UNICODE); }
catch (\Throwable $darnError) { $darnAnswer = '!' . \get_class($darnError); }
\file_put_contents($darnLog, $darnAnswer . "\n", \FILE_APPEND); };`

func probeStatement(_ *source.File, log string, calls []string) (string, []source.Edit) {
	return fmt.Sprintf(strings.ReplaceAll(probeLoop, "\n", " "), log, strings.Join(calls, ", fn() => ")), nil
}
