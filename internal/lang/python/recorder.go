package python

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME($X)", Value: "lambda: $X", Catches: true,
	Helper: `def $NAME(mark, *getters, counts={}):
    import builtins as b, collections.abc as abc, os
    counts[mark] = counts.get(mark, 0) + 1
    if counts[mark] > $LIMIT:
        return False
    line = "\n@darn %d" % mark
    for get in getters:
        try:
            v, word = get(), "o"
            if v is None or v is True or v is False:
                word = "z" if v is None else "t" if v else "f"
            elif b.isinstance(v, (b.int, b.float)):
                word = b.repr(b.float(v))
            elif b.isinstance(v, b.str):
                word = "s%d:%s" % (b.len(v), v[:20].encode("utf-8", "replace").hex())
            elif b.isinstance(v, abc.Sized):
                word = "l%d" % b.len(v)
        except b.Exception:
            word = "e"
        line += " " + word
    file = os.open("$PATH", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(file, (line + "\n").encode())
    os.close(file)
    return False`,
}
