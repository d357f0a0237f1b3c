package php

import "github.com/darn/darn/internal/lang"

var valueLog = lang.ValueLog{Statement: `try {
	$darnValue = \json_encode($X, \JSON_PARTIAL_OUTPUT_ON_ERROR | \JSON_PRESERVE_ZERO_FRACTION | \JSON_UNESCAPED_SLASHES | \JSON_UNESCAPED_UNICODE);
} catch (\Throwable $darnThrown) {
	$darnValue = "throws " . $darnThrown->getMessage();
}
\file_put_contents("` + lang.ValueLogPath + `", "$N:" . \substr($darnValue, 0, 300) . "\x1e", \FILE_APPEND);`}
