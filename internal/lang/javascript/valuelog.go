package javascript

import "github.com/darn/darn/internal/lang"

// One line, so that one comment hides it from TypeScript. An ES module has no require.
var valueLog = lang.ValueLog{Statement: "// @ts-ignore\n" +
	`{ const darnLoad = typeof require === "function" ? require : process.getBuiltinModule; let darnValue; ` +
	`try { darnValue = darnLoad("util").inspect(($X), {breakLength: Infinity}); } catch (darnThrown) { darnValue = "throws " + darnThrown; } ` +
	`darnLoad("fs").appendFileSync("` + lang.ValueLogPath + `", "$N:" + darnValue.slice(0, 300) + "\x1e"); }` + "\n"}
