package php

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME($X)", Value: "fn() => $X", Catches: true,
	Helper: `function $NAME($mark, ...$getters) {
  static $counts = [];
  $counts[$mark] = ($counts[$mark] ?? 0) + 1;
  if ($counts[$mark] > $LIMIT) return false;
  $line = "\n@darn $mark";
  foreach ($getters as $get) {
    try {
      $v = @$get();
      if ($v === null) $word = "z";
      elseif (is_bool($v)) $word = $v ? "t" : "f";
      elseif (is_numeric($v)) $word = (float) $v;
      elseif (is_string($v)) $word = "s" . strlen($v) . ":" . crc32($v);
      else $word = is_countable($v) ? "l" . count($v) : "o";
    } catch (\Throwable $error) {
      $word = "e";
    }
    $line .= " $word";
  }
  // PHP follows the link /dev/stdout itself, and cannot where it leads to a pipe.
  file_put_contents("$PATH" === "/dev/stdout" ? "php://stdout" : "$PATH", "$line\n", FILE_APPEND);
  return false;
}`,
}
