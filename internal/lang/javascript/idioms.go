package javascript

import "github.com/darn/darn/internal/lang"

// Idioms implements lang.Idiomatic.
func (Language) Idioms() *lang.Idioms { return idioms }

var idioms = &lang.Idioms{
	Uninitialised: true, And: "&&", Or: "||", Break: "break", Continue: "continue", Terminator: ";",
	Self: "this", Dot: ".",
	Not: "!$X", If: "if ($X) {\n\t$Y\n}", Else: " else {\n\t$Y\n}",
	Operators: lang.CommonOperators(
		"&& ||", "++ --", "=== !==", "== ===", "!= !==", "=== !== < <= > >=", "* **", "^ **", "|| ??", ">> >>>", "= ==",
		"& &&", "| ||",
	),
	Siblings: []string{
		"true false", "break continue", "min max", "floor ceil", "floor ceil round trunc abs", "some every",
		"map filter forEach", "find findIndex filter", "push unshift", "pop shift", "slice splice",
		"slice substring substr", "indexOf lastIndexOf", "indexOf includes", "toLowerCase toUpperCase",
		"startsWith endsWith includes", "trim trimStart trimEnd", "padStart padEnd", "replace replaceAll",
		"charAt charCodeAt", "parseInt parseFloat Number", "keys values entries", "sort reverse", "reduce reduceRight",
		"length size", "add delete", "get has", "sin cos tan", "log log2 log10", "toFixed toPrecision", "null undefined",
		"const let var", "in of", "if while", "Error TypeError RangeError",
	},
	Arithmetic: "+ - * / %", Comparisons: "=== !== < > <= >=",
	Types: map[lang.Sort]string{
		lang.Int:  "number bigint",
		lang.Bool: "boolean",
		lang.Text: "string",
		lang.List: "Array",
		lang.Set:  "Set",
		lang.Map:  "Map Record",
	},
	Results: map[lang.Sort]string{
		lang.Int:  "length size parseInt Number floor ceil round trunc indexOf lastIndexOf findIndex charCodeAt abs min max pow",
		lang.Real: "parseFloat sqrt PI sin cos",
		lang.Bool: "includes has some every startsWith endsWith test isNaN isInteger isArray",
		lang.Text: "String toString join trim toLowerCase toUpperCase replace substring substr charAt readFileSync toFixed " +
			"repeat fromCharCode",
		lang.List:               "Array map from keys values entries fill",
		lang.List.Of(lang.Text): "split",
		lang.Set:                "Set",
		lang.Map:                "Map",
	},
	Receivers: map[lang.Sort]string{
		lang.Text: "split trim toLowerCase toUpperCase replace charAt charCodeAt substring substr startsWith endsWith",
		lang.List: "push pop shift map filter reduce sort join forEach splice",
		lang.Set:  "add",
	},
	Preserving: "slice concat filter sort reverse",
	Length:     map[lang.Sort]string{lang.Text: "$X.length", lang.List: "$X.length", lang.Set: "$X.size"},
	Element:    map[lang.Sort]string{lang.Text: "$X[$N]", lang.List: "$X[$N]"},
	Values: map[lang.Sort][]string{
		lang.Any:  {"null", "undefined"},
		lang.Int:  {"0", "1", "-1", "2", "Infinity", "-Infinity"},
		lang.Bool: {"true", "false"},
		lang.Text: {`""`, `" "`},
		lang.List: {"[]", "[0]", "[$V]"},
		lang.Map:  {"{}"},
	},
	Wrappers: map[lang.Sort][]string{
		lang.Int: {
			"Math.floor($X)", "Math.abs($X)", "Math.ceil($X)", "-$X", "Math.max(0, $X)", "Number($X)", "Math.round($X)",
			"Math.max($X, $N)", "Math.min($X, $N)", "String($X)", "$X ** 2", "Math.trunc($X)", "$X.toFixed(6)",
			"Math.sqrt($X)", "[$X]",
		},
		lang.Text: {
			"Number($X)", "$X.trim()", "$X.toLowerCase()", `$X.split(" ")`, `$X.split("")`, `$X.split("\n")`, "$X.length",
			"$X.toUpperCase()", "$X[0]", "$X.slice(1)", "$X.slice(0, -1)", `$X.split("\n")[0]`, `$X.split(" ").map(Number)`,
			`$X.split("").reverse().join("")`, "BigInt($X)", "$X[$N]", "$X.charCodeAt(0)",
		},
		lang.List: {
			"$X.map(Number)", "$X.length", "$X[0]", "$X[$N]", `$X.join(" ")`, `$X.join("")`, `$X.join("\n")`,
			"$X.sort((a, b) => a - b)", "$X.reverse()", "$X.slice()", "$X.slice(1)", "$X.slice(0, -1)", "$X.slice(0, $N)",
			"$X.slice($N)", "$X.sort((a, b) => b - a)", "$X.sort()", "$X[1]", "[...new Set($X)]", "$X.filter(Boolean)",
			"Math.max(...$X)", "Math.min(...$X)", "$X || []",
		},
		lang.Set: {"[...$X]", "$X.size"},
	},
	Tests: map[lang.Sort][]string{
		lang.Any: {
			"!$X", "$X", "$X == null", "$X != null", "$X === undefined", "$X !== undefined", "$S.includes($X)",
			"!$S.includes($X)",
		},
		lang.Int: {
			"$X == 0", "$X > 0", "$X < 0", "$X != 0", "$X >= 0", "$X <= 0", "$X == 1", "$X <= 1", "$X > 1", "$X % 2 == 0",
			"$X % 2 != 0", "Number.isNaN($X)",
		},
		lang.Text: {`$X === ""`, `$X !== ""`, "$X.length === 1", "!$X.includes($L)", "$X.includes($L)", "$X.startsWith($L)", `typeof $X !== "string"`},
		lang.List: {"$X.length === 0", "$X.length > 0", "$X.length === 1", "!Array.isArray($X)"},
	},
	Updates: map[lang.Sort][]string{
		lang.Any: {"$X = $V"},
		lang.Int: {
			"$X++", "$X--", "$X = 0", "$X += $N", "$X -= $N", "$X %= $N", "$X *= $N", "$X = 1", "$X = Math.abs($X)",
			"$X = Math.floor($X)",
		},
		lang.Bool: {"$X = true", "$X = false", "$X = !$X"},
		lang.Text: {"$X += $V", `$X = ""`, "$X = $X.trim()", "$X = Number($X)"},
		lang.List: {
			"$X.push($V)", "$X.sort((a, b) => a - b)", "$X.pop()", "$X.shift()", "$X.reverse()", "$X = []",
			"$X.sort((a, b) => b - a)",
		},
		lang.Set: {"$X.add($V)", "$X.delete($V)", "$X.clear()"},
	},
	Rewrites: [][2]string{
		{"$X.sort()", "$X.sort((a, b) => a - b)"},
		{"$X.sort()", "$X.sort((a, b) => b - a)"},
		{"$X.sort($Y)", "$X.sort((a, b) => a - b)"},
		{"$X.sort($Y)", "$X.sort((a, b) => b - a)"},
		{"$X.map(parseInt)", "$X.map(Number)"},
		{"$X.join()", `$X.join("")`},
		{"$X.join()", `$X.join(" ")`},
		{"$X.split()", `$X.split("")`},
		{"$X.split()", `$X.split(" ")`},
		{"$X.split($Y)", "$X.trim().split(/\\s+/)"},
		{"$X.slice($Y)", "$X.slice(0, $Y)"},
		{"$X.slice($Y)", "$X.slice($Y, -1)"},
		{"$X.reduce($Y)", "$X.reduce($Y, 0)"},
		{"$X.reduce($Y)", "$X.reduce($Y, 1)"},
		{"$X.toString()", "$X.toString(2)"},
		{"Array($X)", "Array($X).fill(0)"},
		{"new Array($X)", "new Array($X).fill(0)"},
		{"$X = $Y", "$X = Math.max($X, $Y)"},
		{"$X = $Y", "$X = Math.min($X, $Y)"},
		{"$X[$Y]", "$X[$Y] || 0"},
		{"$X($Y)", "$X[$Y]"},
		{"readFileSync($X)", `readFileSync($X, "utf8")`},
		{"$X.readFileSync($Y)", `$X.readFileSync($Y, "utf8")`},
		{"$X.readFileSync($Y, $Z)", `$X.readFileSync("/dev/stdin", "utf8")`},
		{"console.log($X)", "console.log(...$X)"},
		{"console.log($X)", "process.stdout.write(String($X))"},
		{"return $X;", "console.log($X);"},
		{"console.log($X)", "return $X"},
		{"$X % $Y", "($X % $Y + $Y) % $Y"},
		{"$X.$Y", "$X?.$Y"},
		{"$X.split($Y)", "$X.trim().split($Y)"},
		{"$X.split($Y)", "$X.split($Y).map(Number)"},
		{"$X in $Y", "Object.hasOwn($Y, $X)"},
		{"!$X", "$X === undefined"},
		{"!$X", "$X == null"},
	},
	Throws:   []string{`throw new TypeError("invalid argument")`, `throw new RangeError("invalid argument")`},
	Steps:    []string{`console.log("")`},
	Recorder: recorder,
	Terms: lang.Terms{
		Quotient: "Math.floor($X / $Y)", Least: "Math.min($X, $Y)", Greatest: "Math.max($X, $Y)", Magnitude: "Math.abs($X)",
		IsNull: "$X == null", NotNull: "$X != null", SameText: "$X === $Y", OtherText: "$X !== $Y", Print: "console.log($X)",
	},
	Prints: "log write print",
	Vocabulary: "function return else for do switch case default new typeof instanceof this throw try catch async await " +
		"console Math Object JSON BigInt Boolean Infinity NaN require process stdin stdout exit module exports match " +
		"resume setEncoding on hasOwnProperty createInterface",
	Imports: map[string]string{
		"fs": `const fs = require("fs");`, "readline": `const readline = require("readline");`,
		"readFileSync": `const { readFileSync } = require("fs");`,
		"path":         `const path = require("path");`,
	},
}
