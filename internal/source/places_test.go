package source

import (
	"slices"
	"testing"
)

func TestPlacesInMessages(t *testing.T) {
	files := NewFinder([]string{"a.py", "pkg/a.py", "my dir/b.c", "src/x/Main.java", "p.php"})
	for message, want := range map[string][]Place{
		"Traceback (most recent call last):\n  File \"/home/u/p/a.py\", line 3, in f\n  File \"/home/u/p/pkg/a.py\", line 9, in g": {{"pkg/a.py", 9}, {"a.py", 3}},
		"my dir/b.c:4:7: error: expected ';'":                  {{"my dir/b.c", 4}},
		"\tat x.Main.f(Main.java:12)\n\tat x.Y.g(Y.java:2)":    {{"src/x/Main.java", 12}},
		"[ERROR] /p/src/x/Main.java:[5,1] cannot find symbol":  {{"src/x/Main.java", 5}},
		"Division by zero in /p/p.php on line 8\n#0 p.php(20)": {{"p.php", 8}, {"p.php", 20}},
		"data.py:3 and /usr/lib/extra.py:4":                    nil,
	} {
		if got := files.Places(message); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", message, got, want)
		}
	}
}
