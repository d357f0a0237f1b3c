package cc

import (
	"strings"
	"testing"
)

func TestHeadersArePrecompiledUntilTheirMeaningCouldChange(t *testing.T) {
	for text, want := range map[string]string{
		"#pragma GCC optimize(\"O3\")\n#include<vector>\nusing namespace std;\n#include <map>\n": "<map> <vector>",
		"#include <map>\n#pragma pack(1)\n#include <vector>\n":                                   "<map>",
		"#define NDEBUG\n#include <cassert>\n":                                                   "",
	} {
		if got := strings.Join(leadingHeaders(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
