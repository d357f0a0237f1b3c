// Package testenv helps darn's own tests find toolchains and make fixtures.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Missing skips a test that lacks something, and fails it in CI, where
// everything is installed.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing; .ci/run should install it", what)
	}
	t.Skipf("%s is not installed", what)
}

// Need calls Missing unless every command is on PATH. Under -short it skips the
// test, since toolchains take most of the time.
func Need(t testing.TB, commands ...string) {
	t.Helper()
	if testing.Short() && !slices.Equal(commands, []string{"git"}) {
		t.Skip("it needs a toolchain")
	}
	for _, command := range commands {
		if _, err := exec.LookPath(command); err != nil {
			Missing(t, command)
		}
	}
}

// Project writes files into a new temporary folder and returns its real path.
func Project(t testing.TB, files map[string]string) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		path := filepath.Join(root, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}
