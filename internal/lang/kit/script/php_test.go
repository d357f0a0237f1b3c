package script_test

import (
	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/php"
)

var phpSuite = suite{
	language: php.Language,
	clean:    `<?php fscanf(STDIN, "%d %d", $a, $b); echo isset($leak) || defined("LEAK") ? "dirty" : $a + $b;`,
	scenarios: []scenario{
		{"php://stdin", lang.Pass, `<?php fwrite(fopen("php://stdout", "w"), array_sum(explode(" ", trim(fgets(fopen("php://stdin", "r"))))));`},
		{"end of input", lang.Pass, `<?php $s = stream_get_contents(STDIN); echo feof(STDIN) ? $s[0] + $s[2] : 0;`},
		{"short tag and globals", lang.Pass, `<? $n = 5; function f() { global $n; return $n; } ?><?= f() ?>`},
		{"warning", lang.Pass, `<?php echo $undefined + 5;`},
		{"buffer and shutdown function", lang.Pass, `<?php ob_start(); register_shutdown_function(fn () => print 5); die;`},
		{"destructor", lang.Pass, `<?php class A { function __destruct() { echo 5; } } $a = new A;`},
		{"library", lang.Pass, `<?php declare(strict_types=1); require __DIR__ . "/lib.php"; if ($argc === 1) echo five();`},
		{"shebang, CRLF and Latin-1", lang.Pass, "#!/usr/bin/php\r\n<?php // caf\xe9\r\necho 5.00001;\r\n"},
		{"changed globals", lang.Pass, `<?php $leak = 1; define("LEAK", 1); echo 5;`},
		{"wrong", lang.Fail, `<?php echo 6;`},
		{"syntax error", noBuild, `<?php echo (5;`},
		{"compile error", noBuild, `<?php break;`},
		{"exception", lang.Error, `<?php intdiv(1, 0);`},
		{"closed descriptor", lang.Fail, `<?php fclose(STDIN); fclose(STDOUT); echo 5;`},
		{"endless loop", lang.Timeout, `<?php for (;;);`},
		{"endless recursion", anyFailure, `<?php function f() { f(); } f();`},
		{"endless output", anyFailure, `<?php for (;;) echo "\n", $undefined;`},
		{"memory bomb", anyFailure, `<?php for (;;) $a[] = str_repeat("x", 10 ** 8);`},
	},
	harness: "<?php declare(strict_types=1);\nassert(add(0, 0) === 0);\nassert(add(2, 3) === 5);\n?>\n",
	harnessed: []scenario{
		{"right", lang.Pass, "<?php function add($a, $b) { return $a + $b; } // no final newline"},
		{"wrong", lang.Fail, "<?php\nfunction add($a, $b) { return $a - $b; }\n?>\n"},
		{"early exit", lang.Fail, "<?php function add($a, $b) { exit; }"},
		{"syntax error", noBuild, "<?php function add($a, $b) {"},
	},
	branches: `<?php
declare(strict_types=1);
namespace App;
$n = (int) fgets(STDIN); // by ALL
function double($x) {
    return ( // by PASS
        $x * 2 // by PASS
    );
}
if ($n > 0) // by ALL
    echo double($n); // by PASS
elseif ($n === 0) {
    while (true): // by HANG
        $n++; // by HANG
    endwhile;
} else
    switch ($n) {
        case -1:
            intdiv(1, 0); // by CRASH
    }
fwrite(STDERR, "done"); // by PASS
?><?= "" ?>
`,
}
