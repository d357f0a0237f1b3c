package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/source"
)

func TestThePatchedProjectIsAtItsOriginalPath(t *testing.T) {
	fakeHome(t, nil)
	root := testenv.Project(t, map[string]string{"code": "bug"})
	v := openView(t, ModeNamespaces, Config{Root: root})
	must(t, v.Apply(source.NewFile("code", "bug").Rewrite("fix")))
	wantOutput(t, v, "fix", `cd / && cat "$1/code"`, root)
	wantHostFile(t, "bug", root, "code")
}

func TestASingleProgramInTheTemporaryFolder(t *testing.T) {
	fakeHome(t, nil)
	program, err := os.CreateTemp("/tmp", "darn-test-")
	must(t, err)
	defer os.Remove(program.Name())
	must(t, program.Close())
	name := filepath.Base(program.Name())
	v := openView(t, ModeNamespaces, Config{Root: "/tmp", Shallow: true})
	must(t, v.Apply(source.NewFile(name, "").Rewrite("fix")))
	wantOutput(t, v, "fix", `touch ~/f && cat "$1"`, name)
	wantHostFile(t, "", program.Name())
}

func TestTheHomeFolderWorksButKeepsItsSecrets(t *testing.T) {
	home := fakeHome(t, map[string]string{
		".tool/version": "1", ".ssh/id": "hush", "dotfiles/netrc": "hush", ".config/darn/config.toml": "hush",
		".cache/darn/baselines/x": "hush", "answers/fix": "hush",
	})
	must(t, os.Symlink("dotfiles/netrc", home+"/.netrc"))
	v := openView(t, ModeNamespaces, Config{Hide: []string{home + "/answers"}})
	must(t, os.MkdirAll(home+"/.local/state/darn", 0o700))
	must(t, os.WriteFile(home+"/.local/state/darn/last", []byte("hush"), 0o600))

	wantOutput(t, v, "", "! grep -R hush ~")
	wantOutput(t, v, "12", "printf 2 >>~/.tool/version && cat ~/.tool/version")
	wantHostFile(t, "1", home, ".tool/version")
}

func TestCommandsLackTheMeansToChangeTheHost(t *testing.T) {
	fakeHome(t, nil)
	v := openView(t, ModeNamespaces, Config{})
	for _, point := range []string{"/", "/proc/sys"} {
		wantOutput(t, v, "ro", `awk -v point="$1" '$5 == point { split($6, options, ","); last = options[1] } END { print last }' /proc/self/mountinfo`, point)
	}
	wantOutput(t, v, "", `find /dev /run -type b -o -type s`)
	var capabilities uint64
	if os.Geteuid() == 0 {
		for _, kept := range keptCapabilities {
			capabilities |= 1 << kept
		}
	}
	wantOutput(t, v, fmt.Sprintf("%016x\n1", capabilities), `awk '/^(CapPrm|NoNewPrivs)/ { print $2 }' /proc/self/status`)
	wantOutput(t, v, "0 1 2 3", `echo $(ls /proc/self/fd)`)
	// The view's supervisor can change mounts, so it must be beyond a command's reach.
	wantOutput(t, v, "", `for task in /proc/1/task/*; do ! readlink $task/exe || exit; done`)
}

func TestNetwork(t *testing.T) {
	fakeHome(t, nil)
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer server.Close()
	socket, err := net.Listen("unix", filepath.Join(os.Getenv("HOME"), "s"))
	must(t, err)
	defer socket.Close()
	for _, shared := range []bool{false, true} {
		v := openView(t, ModeNamespaces, Config{Network: shared})
		if exit := run(t, v, Command{Argv: actor("dial", "tcp", server.Addr().String())}); exit.OK() != shared {
			t.Errorf("Network %v, the host's server: %+v", shared, exit)
		}
		if exit := run(t, v, Command{Argv: actor("dial", "unix", socket.Addr().String())}); !strings.Contains(exit.Stderr, "refused") {
			t.Errorf("Network %v, the host's socket: %+v", shared, exit)
		}
		if exit := run(t, v, Command{Argv: actor("loopback", "tcp", "127.0.0.1:0")}); !exit.OK() {
			t.Errorf("Network %v, its own server: %+v", shared, exit)
		}
	}
}

const nobody = 65534

// rerun runs tests as a user, from a copy of this binary that anyone may run.
func rerun(t *testing.T, user int, env []string, flag string) {
	t.Helper()
	folder, err := os.MkdirTemp("", "darn-test-")
	must(t, err)
	defer os.RemoveAll(folder)
	must(t, os.Chmod(folder, 0o755))
	binary := filepath.Join(folder, "sandbox.test")
	must(t, copyFile(actor()[0], binary))
	must(t, os.Chmod(binary, 0o755))
	tests := exec.CommandContext(t.Context(), binary, flag, "-test.v")
	tests.Dir = folder
	tests.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(user), Gid: uint32(user)}}
	tests.Env = append(env, "PATH=/usr/local/bin:/usr/bin:/bin", "CI="+os.Getenv("CI"))
	output, err := tests.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if strings.Contains(string(output), "support for namespaces") || !strings.Contains(string(output), "--- PASS") {
		t.Skipf("some tests were skipped:\n%s", output)
	}
}

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can change user or mount")
	}
}

func TestEverythingAsAnOrdinaryUser(t *testing.T) {
	needRoot(t)
	rerun(t, nobody, nil, "-test.skip=Runtimes")
}

// TestAwkwardProjects gives one that has a mount inside, like a container's
// volume, and one of another user, to root and to an ordinary user.
func TestAwkwardProjects(t *testing.T) {
	if root := os.Getenv("AWKWARD_PROJECT"); root != "" {
		fakeHome(t, nil)
		wantOutput(t, openView(t, ModeNamespaces, Config{Root: root}), "top+inner+",
			"printf + >>top && printf + >>volume/inner && cat top volume/inner && touch /tmp/darn-test-f")
		wantOutput(t, openView(t, ModeNamespaces, Config{Root: root, Shallow: true}), "top+inner", "printf + >>top && cat top volume/inner")
		wantHostFile(t, "top", root, "top")
		wantHostFile(t, "inner", root, "volume/inner")
		return
	}
	needRoot(t)
	fakeHome(t, nil)
	openSandbox(t, ModeNamespaces, Config{})
	for _, c := range []struct {
		owner, group, user int
		mounted            bool
	}{{0, 0, 0, true}, {nobody, nobody, nobody, true}, {0, 0, nobody, false}, {nobody, nobody, 0, false}, {nobody, 0, nobody, false}} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			root := testenv.Project(t, map[string]string{"top": "top", "volume/inner": "inner"})
			for _, name := range []string{"..", ".", "top", "volume", "volume/inner"} {
				must(t, os.Chown(filepath.Join(root, name), c.owner, c.group))
				must(t, os.Chmod(filepath.Join(root, name), 0o755))
			}
			if c.mounted {
				mountForThisTest(t, root+"/volume")
			}
			rerun(t, c.user, []string{"AWKWARD_PROJECT=" + root}, "-test.run=^TestAwkwardProjects$")
		})
	}
}

// mountForThisTest makes folder a mount point for this goroutine's thread, which
// ends with the test, and for the processes that it starts.
func mountForThisTest(t *testing.T, folder string) {
	runtime.LockOSThread()
	must(t, syscall.Unshare(syscall.CLONE_NEWNS))
	must(t, mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, ""))
	must(t, bind(folder, folder))
	t.Cleanup(func() { must(t, syscall.Unmount(folder, 0)) })
}

func TestACopyIsTheFallbackWhereNamespacesAreRefused(t *testing.T) {
	fakeHome(t, nil)
	if os.Getenv("INSIDE_A_VIEW") != "" {
		s, err := New(Config{Root: testenv.Project(t, nil)})
		must(t, err)
		defer s.Close()
		if got := s.Isolation(); got.Mode != ModeCopy || !strings.Contains(got.Reason, "not available") {
			t.Errorf("got %+v", got)
		}
		wantOutput(t, viewOf(t, s), "works", "echo works")
		t.Setenv("DARN_SANDBOX", ModeNamespaces)
		if _, err := New(s.config); err == nil {
			t.Error("namespaces were demanded, yet New fell back")
		}
		return
	}
	// In a view, as in a default container, root may not make namespaces.
	needRoot(t)
	exit := run(t, openView(t, ModeNamespaces, Config{}), Command{
		Argv: []string{actor()[0], "-test.v", "-test.run=^" + t.Name() + "$"}, Env: []string{"INSIDE_A_VIEW=1"},
	})
	if !exit.OK() || !strings.Contains(exit.Stdout, "--- PASS") {
		t.Errorf("got %+v", exit)
	}
}
