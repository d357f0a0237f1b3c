package python

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME($X)", Value: "lambda: ($X)", Statement: "$X;", Lines: "$NAME_lines()", Catches: true,
	Helper: `def $NAME(mark, *getters, counts={}):
    import builtins as b, collections.abc as abc, os
    counts[mark] = counts.get(mark, 0) + 1
    if 0 < $LIMIT < counts[mark]:
        return False
    line = "\n@darn %d" % mark
    for get in getters:
        try:
            v, word = get(), "o"
            if $OWNED and b.isinstance(v, abc.Iterator):
                v = b.list(v)
            text = b.repr(v) if $WIDTH else ""
            if v is None or v is True or v is False:
                word = "z" if v is None else "t" if v else "f"
            elif $WIDTH:
                pass
            elif b.isinstance(v, (b.int, b.float)):
                word = b.repr(b.float(v))
            elif b.isinstance(v, b.str):
                word = "s%d:%s" % (b.len(v), v[:20].encode("utf-8", "replace").hex())
            elif b.isinstance(v, abc.Sized):
                word = "l%d" % b.len(v)
        except b.Exception as error:
            if b.type(error).__name__ == "OutOfTime":
                raise
            word, text = "e", "%s: %s" % (b.type(error).__name__, error)
        line += " " + word + (" " + text[:$WIDTH].replace("\n", " ") if $WIDTH else "")
    file = os.open("$PATH", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.write(file, (line + "\n").encode(errors="replace"))
    os.close(file)
    return False
def $NAME_lines():
    import io
    with io.open("$PATH", "rb") as log:
        return log.read().count(b"\n")`,
}
