package fence

import (
	"slices"
	"strings"
	"testing"
)

func TestBlocks(t *testing.T) {
	for text, want := range map[string][]Block{
		"no code, only `this`":               nil,
		"So:\n```go\na\n```\n~~~\nb":         {{"go", "a", 1, 4, false}, {"", "b", 4, 6, true}},
		"1. Do\n   ```\n   a\n    b\n   ```": {{"", "a\n b", 1, 5, false}},
		"Try this: ```py\na\n```":            {{"py", "a", 0, 3, false}},
		"````md\n```\na\n```\n````":          {{"md", "```\na\n```", 0, 5, false}},
		"```\ndoc\n    ```\n```\r":           {{"", "doc\n    ```", 0, 4, false}},
	} {
		if got := Blocks(strings.Split(text, "\n")); !slices.Equal(got, want) {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}
