package javascript

import (
	"strings"

	"github.com/darn/darn/internal/lang"
)

var recorder = lang.Recorder{
	Call: "$NAME($X)", Value: "() => ($X)", Statement: ";$X;", Lines: "$NAME_lines()", Catches: true,
	// One line, so that one comment hides it from TypeScript. An ES module has no require.
	Helper: "// @ts-ignore\n" + strings.ReplaceAll(`function $NAME(mark, ...getters) {
  $NAME[mark] = ($NAME[mark] || 0) + 1;
  if ($LIMIT && $NAME[mark] > $LIMIT) return false;
  let line = "\n@darn " + mark;
  for (const get of getters) {
    let word = "o", text = "";
    try {
      const v = get(), whole = $OWNED ? { depth: 8, maxArrayLength: null, maxStringLength: null } : {};
      if ($OWNED && v instanceof Promise) v.catch(() => {});
      if ($WIDTH) text = $NAME_load("util").inspect(v, whole);
      else if (v === null || v === undefined) word = "z";
      else if (typeof v === "boolean") word = v ? "t" : "f";
      else if (typeof v === "number") word = "" + v;
      else if (typeof v === "string") word = "s" + v.length + ":" + escape(v.slice(0, 20));
      else if (typeof v === "object" && typeof v.length === "number") word = "l" + v.length;
      else if (typeof v.size === "number") word = "u" + v.size;
    } catch (error) {
      word = "e", text = Object(error).name + ": " + Object(error).message;
    }
    line += " " + word + ($WIDTH ? " " + text.replace(/\s*\n\s*/g, " ").slice(0, $WIDTH) : "");
  }
  const files = $NAME_load("fs");
  if (files) files.appendFileSync("$PATH", line + "\n");
  return false;
}
function $NAME_load(name) {
  if (typeof require === "function") return require(name);
  return process.getBuiltinModule && process.getBuiltinModule(name);
}
function $NAME_lines() { return $NAME_load("fs").readFileSync("$PATH", "utf8").split("\n").length - 1; }`, "\n", " "),
}
