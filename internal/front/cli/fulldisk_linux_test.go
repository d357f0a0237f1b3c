package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// inOwnMounts reports whether the test has a mount namespace to itself. If not,
// it runs the test again in one.
func inOwnMounts(t *testing.T) bool {
	const inside = "TEST_HAS_OWN_MOUNTS"
	if os.Getenv(inside) != "" {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self, "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), inside+"=yes")
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch output, err := cmd.CombinedOutput(); {
	case cmd.ProcessState == nil:
		t.Skipf("no mount namespace: %v", err)
	case err != nil:
		t.Fatalf("%s", output)
	case strings.Contains(string(output), "--- SKIP"):
		t.Skipf("%s", output)
	}
	return false
}

// mountSmallDisk puts an empty disk of 1 MiB at a folder.
func (m machine) mountSmallDisk(folder string) {
	m.check(os.MkdirAll(m.path(folder), 0o755))
	if err := syscall.Mount("tmpfs", m.path(folder), "tmpfs", 0, "size=1m"); err != nil {
		m.Skipf("cannot mount a tmpfs: %v", err)
	}
	m.Cleanup(func() { m.check(syscall.Unmount(m.path(folder), syscall.MNT_DETACH)) })
}

var blamesTheDisk = regexp.MustCompile(`(no space left|disk is full).*\n.*(room|space)`)

// failOnFullDisk runs a command while the small disk at folder has only some pages free.
func (m machine) failOnFullDisk(folder string, pages int, args ...string) (stderr string) {
	m.Helper()
	const size = 1 << 20
	ballast := folder + "/ballast"
	if err := os.WriteFile(m.path(ballast), make([]byte, size+1), 0o644); !errors.Is(err, syscall.ENOSPC) {
		m.Fatalf("the disk did not fill: %v", err)
	}
	info, err := os.Stat(m.path(ballast))
	m.check(err)
	m.check(os.Truncate(m.path(ballast), info.Size()-int64(pages*os.Getpagesize())))
	stdout, stderr, status := m.run(args...)
	if status != 2 || !blamesTheDisk.MatchString(stdout+stderr) {
		m.Errorf("darn %s with a full %s: status %d\n%s%s", args[0], folder, status, stdout, stderr)
	}
	m.remove(ballast)
	return stderr
}

func TestAFullDiskCostsNothing(t *testing.T) {
	if !inOwnMounts(t) {
		return
	}
	m := newMachine(t)
	for _, folder := range []string{"project", "state", "runs", "pool"} {
		m.mountSmallDisk(folder)
	}
	m.write(buggyProject)

	// A patch that cannot be stored or written is still printed.
	for _, folder := range []string{"state", "project"} {
		if stderr := m.failOnFullDisk(folder, 0, fixAndApply...); !strings.Contains(stderr, "+++ b/sub/high.py") {
			t.Errorf("with a full %s, the patch was lost: %q", folder, stderr)
		}
		m.wantProject(buggyProject)
	}
	m.failOnFullDisk("project", 1, "apply") // There is room for one file of the two.
	m.failOnFullDisk("state", 0, "apply")
	m.wantProject(buggyProject)
	m.succeed("apply")
	fixed := m.project()
	m.failOnFullDisk("project", 1, "undo")
	m.wantProject(fixed)
	m.succeed("undo")
	m.wantProject(buggyProject)

	// The disk is full before there is a store, and again when it is to take more.
	m.failOnFullDisk("runs", 1, checkSuite...)
	m.finish(checkSuite, announced{})
	m.failOnFullDisk("runs", 0, append([]string{"bench", "--fresh"}, checkSuite[1:]...)...)
	if stdout, _ := m.succeed("report", "../runs/run.db", "--json"); !strings.Contains(stdout, fmt.Sprintf(`"valid": %d`, dataSize)) {
		t.Errorf("results were lost: %s", stdout)
	}

	m.failOnFullDisk("pool", 1, learnPairs...)
	m.finish(learnPairs, announced{})
	m.check(os.WriteFile(m.path("pairs.jsonl"), []byte(`{"language": "python", "buggy": "print(1)", "fixed": "print(100)"}`), 0o644))
	m.failOnFullDisk("pool", 0, learnPairs...)
	if stdout, _ := m.succeed("pool", "export", "--pool", "../pool/pool.db"); strings.Count(stdout, "\n") != dataSize {
		t.Errorf("examples were lost: %s", stdout)
	}
}
