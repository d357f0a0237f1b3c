package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/darn/darn/internal/dev/testenv"
)

func TestAProjectMaySetOnlyHarmlessKeys(t *testing.T) {
	for _, text := range []string{
		`model = "openai:x"`, `base_url = "http://127.0.0.1"`, `Max-Cost = 99`, `network = true`,
		`unconfined = true`, `writable = ["."]`, `env = ["KEY"]`, `apply = true`, `record = "f"`, "[prices]\nx = 0",
	} {
		if _, err := Project(testenv.Project(t, map[string]string{ProjectFile: text})); err == nil || !strings.Contains(err.Error(), "may not set") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAFileSavedOnWindowsFillsFlags(t *testing.T) {
	file, err := Project(testenv.Project(t, map[string]string{
		ProjectFile: "\xef\xbb\xbfversion = 1\r\nmax_candidates = 7\r\nprotect = [\"a\", \"b\"]\r\n",
	}))
	if err != nil {
		t.Fatal(err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	limit, protect := flags.Int("max-candidates", 0, ""), flags.StringArray("protect", nil, "")
	if err := Fill(flags, nil, file); err != nil || *limit != 7 || !slices.Equal(*protect, []string{"a", "b"}) {
		t.Errorf("%d, %q, %v", *limit, *protect, err)
	}
}
