package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Git runs git in a folder, with an identity of its own.
func Git(t testing.TB, root string, args ...string) {
	t.Helper()
	Need(t, "git")
	own := []string{"-C", root, "-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "commit.gpgSign=false"}
	if out, err := exec.Command("git", append(own, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// Repository returns a project with a commit for each of the steps but the last, which stays uncommitted.
func Repository(t testing.TB, steps ...map[string]string) string {
	t.Helper()
	root := Project(t, steps[0])
	Git(t, root, "init", "-q")
	for _, files := range steps[1:] {
		Git(t, root, "add", ".")
		Git(t, root, "commit", "-qm", "Step")
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	return root
}
