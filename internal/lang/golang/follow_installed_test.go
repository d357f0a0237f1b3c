package golang

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestInstalledNamesComeFromTheRequiredVersion(t *testing.T) {
	root, cache := t.TempDir(), t.TempDir()
	t.Setenv("GOMODCACHE", cache)
	for path, text := range map[string]string{
		filepath.Join(root, "go.mod"):                                      "module m\n\nrequire (\n\texample.com/Ann/kit v1.2.0\n)\n",
		filepath.Join(cache, "example.com/!ann/kit@v1.1.0/clock/clock.go"): "package clock\n\nfunc Old() {}\n",
		filepath.Join(cache, "example.com/!ann/kit@v1.2.0/clock/clock.go"): "package clock\n\ntype Clock struct {\n\tZone string\n}\n\nfunc (c Clock) Now() {}\n\nfunc hidden() {}\n",
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := installedNames(root, "example.com/Ann/kit/clock"), []string{"Clock", "Zone", "Now"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
