package python

import "github.com/darn/darn/internal/lang"

var valueLog = lang.ValueLog{
	Prelude: `def _darn_log(number, value):
    import builtins
    try:
        text = builtins.repr(value())
    except Exception as error:
        text = "raises %r" % error
    with builtins.open("` + lang.ValueLogPath + `", "a", encoding="utf-8", errors="replace") as log:
        log.write("%d:%s\x1e" % (number, text[:300]))`,
	Statement: `_darn_log($N, lambda: ($X));`,
}
