package javascript

import "github.com/darn/darn/internal/lang"

var recorder = lang.Recorder{
	Call: "$NAME($X)", Value: "() => $X", Catches: true,
	Helper: `function $NAME(mark, ...getters) {
  $NAME[mark] = ($NAME[mark] || 0) + 1;
  if ($NAME[mark] > $LIMIT) return false;
  let line = "\n@darn " + mark;
  for (const get of getters) {
    let word = "o";
    try {
      const v = get();
      if (v === null || v === undefined) word = "z";
      else if (typeof v === "boolean") word = v ? "t" : "f";
      else if (typeof v === "number") word = "" + v;
      else if (typeof v === "string") word = "s" + v.length + ":" + escape(v.slice(0, 20));
      else if (typeof v === "object" && typeof v.length === "number") word = "l" + v.length;
      else if (typeof v.size === "number") word = "u" + v.size;
    } catch (error) {
      word = "e";
    }
    line += " " + word;
  }
  const node = globalThis.process;
  if (node.getBuiltinModule) node.getBuiltinModule("fs").appendFileSync("$PATH", line + "\n");
  else if (typeof require === "function") require("fs").appendFileSync("$PATH", line + "\n");
  return false;
}`,
}
