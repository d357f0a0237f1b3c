package script_test

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/javascript"
)

const jsAdd = `const add = (text) => String(text).split(" ").reduce((a, b) => +a + +b); `

var javascriptSuite = suite{
	language: javascript.Language,
	clean: jsAdd + `const dirty = typeof leak !== "undefined" || "leak" in [] || Math.max(1, 2) !== 2 || require("util").leak ||
  typeof performance.now !== "function" || Object.isFrozen(Math) || process.env.LEAK || console.leak;
console.log(dirty ? "dirty" : add(require("fs").readFileSync("/dev/stdin", "utf8")));`,
	scenarios: []scenario{
		{"descriptor 0 has a position", lang.Pass, jsAdd + `const fs = require("node:fs"), b = Buffer.alloc(2);
			fs.readSync(0, b, 0, 2); fs.writeSync(1, add(b + fs.readFileSync(0)) + "\n")`},
		{"readline", lang.Pass, jsAdd + `let s; require("readline").createInterface({input: process.stdin, output: process.stdout})
			.on("line", (l) => s = add(l)).on("close", () => console.log("%d", s))`},
		{"for await", lang.Pass, jsAdd + `(async () => { for await (const l of require("readline").createInterface(process.stdin)) console.log(add(l)) })()`},
		{"stdin events", lang.Pass, jsAdd + `let s = ""; process.stdin.resume(); process.stdin.setEncoding("utf8");
			process.stdin.on("data", (d) => s += d).on("end", () => process.stdout.write(add(s) + "\n"))`},
		{"order of jobs", lang.Pass, `let s = ""; setTimeout(() => console.log(s === "abcd" ? 5 : s), 30); clearTimeout(setTimeout(() => s += "x"));
			setImmediate(() => s += "d"); Promise.resolve().then(() => s += "c"); process.nextTick(() => s += "b"); s += "a"; setInterval(() => {}, 9).unref()`},
		{"caught exit", lang.Pass, `process.on("exit", () => console.log(5)); try { process.exit() } catch {} console.log(6)`},
		{"main module and library", lang.Pass, `if (require.main === module) console.log(require("./lib").five())`},
		{"BOM, CRLF and Latin-1", lang.Pass, "\ufeff// caf\xe9\r\nconsole.log(5.00001)\r\n"},
		{"changed globals", lang.Pass, `const log = console.log; leak = 1; Array.prototype.leak = 1; Math.max = null; performance = 0;
			require("util").leak = process.env.LEAK = console.leak = 1; log(5)`},
		{"hidden property", lang.Pass, `Object.defineProperty(Object.prototype, "leak", {value: 1, configurable: true}); console.log(5)`},
		{"frozen built-in", lang.Pass, `Object.freeze(Math); console.log(5)`},
		{"a feature that goes cold", lang.Pass, `require("fs").readFile("/dev/stdin", () => console.log(5))`},
		{"closed descriptor", lang.Error, `require("fs").closeSync(1); require("fs").writeSync(1, "5")`},
		{"wrong", lang.Fail, `console.log(6)`},
		{"syntax error", noBuild, `console.log(5`},
		{"jobs after an exception", lang.Error, `Promise.resolve().then(() => { leak = 1; console.log(5) }); null.x`},
		{"rejection", lang.Error, `(async () => null.x)(); setTimeout(() => console.log(5), 20)`},
		{"stack overflow", lang.Error, `(function f() { f() })()`},
		{"endless loop", lang.Timeout, `for (;;) try { for (;;); } catch {}`},
		{"endless jobs", lang.Timeout, `(async () => { for (;;) await 0 })()`},
		{"endless job left behind", lang.Timeout, `Promise.resolve().then(() => { for (;;); }); for (;;);`},
		{"endless output", anyFailure, `for (;;) console.log("")`},
		{"memory bomb", anyFailure, `for (const a = [];;) a.push(new Array(1e7).fill(1))`},
	},
	harness: "// The checks.\nconsole.assert(add(0, 0) === 0)\nconsole.assert(add(2, 3) === 5)",
	harnessed: []scenario{
		{"right", lang.Pass, "const add = (a, b) => a + b // no final newline"},
		{"wrong", lang.Fail, "const add = (a, b) =>\n  a - b\n"},
		{"early exit", lang.Fail, "const add = () => process.exit(0)"},
		{"syntax error", noBuild, "const add = (a, b) => {"},
	},
	branches: `"use strict"
const n = +require("fs").readFileSync(0, "utf8") // by ALL
function double(x) {
  if (this !== undefined) throw new Error("not strict")
  return ( // by PASS
    x * 2 // by PASS
  )
}
if (n > 0) // by ALL
  console.log(double(n)) // by PASS
else if (n === 0) {
  again: for (;;) continue again // by HANG
} else
  switch (n) {
    case -1:
      null.x // by CRASH
  }
console.error("done") // by PASS
`,
}
