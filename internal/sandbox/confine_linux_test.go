package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/source"
)

func init() {
	// send addresses one datagram, by sendto or sendmsg, without connecting.
	actors["send"] = func(args []string) error {
		to, err := net.ResolveUDPAddr("udp", args[1])
		if err != nil {
			return err
		}
		socket, err := net.ListenUDP("udp", nil)
		if err != nil {
			return err
		}
		if args[0] == "sendto" {
			_, err = socket.WriteTo([]byte("x"), to)
		} else {
			_, _, err = socket.WriteMsgUDP([]byte("x"), nil, to)
		}
		return err
	}
	// alter changes a file in the ways that no shell tool does, and fails if all are refused.
	actors["alter"] = func(args []string) error {
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		_, opened := unix.Openat2(unix.AT_FDCWD, args[0], &unix.OpenHow{Flags: unix.O_RDONLY | unix.O_TRUNC})
		results := []error{opened, file.Chmod(0o777), os.Truncate(args[0], 0), unix.Setxattr(args[0], "user.x", []byte("x"), 0)}
		if slices.Contains(results, nil) {
			return nil
		}
		return errors.Join(results...)
	}
	actors["tmpfile"] = func([]string) error {
		file, err := os.OpenFile("/tmp", unix.O_TMPFILE|os.O_RDWR, 0o600)
		if err == nil {
			_, err = file.WriteString("x")
		}
		return errors.Join(err, file.Chmod(0o400))
	}
}

// useLayers makes the test's sandboxes those of a kernel that has only these.
func useLayers(t *testing.T, only layers) {
	t.Helper()
	if landlockVersion() < only.Landlock {
		t.Skipf("this kernel has no Landlock %d", only.Landlock)
	}
	found, err := proveLayers([]layers{only})
	must(t, err)
	proven.proof = found
	t.Cleanup(func() { proven.proof = nil })
}

// onEachKernel runs a test with all the layers that this kernel has, and with seccomp beside older Landlocks.
func onEachKernel(t *testing.T, test func(t *testing.T)) {
	for _, version := range []int{landlockVersion(), 2, 0} {
		t.Run(fmt.Sprint("landlock", version), func(t *testing.T) {
			fakeHome(t, nil)
			useLayers(t, layers{Landlock: version, Seccomp: true})
			test(t)
		})
	}
}

// scratchIn makes a folder with one file in a shared temporary folder.
func scratchIn(t *testing.T, shared string) string {
	t.Helper()
	folder, err := os.MkdirTemp(shared, "darn-test-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(folder)) })
	must(t, os.WriteFile(folder+"/file", []byte("mine"), 0o644))
	return folder
}

func describe(t *testing.T, folder string) (text string) {
	t.Helper()
	must(t, filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			text += fmt.Sprintln(path, info.Mode(), info.Size(), info.ModTime())
		}
		return err
	}))
	return text
}

func TestACopyChangesNothingOutside(t *testing.T) {
	onEachKernel(t, func(t *testing.T) {
		root := testenv.Project(t, map[string]string{"file": "mine"})
		v := openView(t, ModeCopy, Config{Root: root})
		for _, folder := range []string{root, scratchIn(t, "/var/tmp"), scratchIn(t, sharedMemory)} {
			before := describe(t, folder)
			// The path goes by a file, since the project's own would be redirected in a command.
			must(t, v.WriteFile("where", []byte(folder)))
			wantOutput(t, v, "", `d=$(cat where); ln -sfn "$d" out; ln -sf "$d/file" link
				for change in 'echo >>"$d/file"' 'echo >"$d/new"' 'echo >link' 'cd out && rm file' 'rm -r "$d"' 'mv out/file .' 'mv where out/file' \
					'mkdir out/../"${d##*/}"/new' 'mkfifo out/new' 'ln -s x out/new' 'ln out/file hard' 'chmod 777 link' 'touch link' \
					'chown "$(id -u)" link' 'exec 3<link; echo >/proc/self/fd/3' '"$@" link'; do
					(eval "$change") 2>/dev/null && echo "$change"
				done; rm -f file`, actor("alter")...)
			if after := describe(t, folder); after != before {
				t.Errorf("before:\n%safter:\n%s", before, after)
			}
			if !slices.Contains(v.Denials(), Denial{DeniedWrite, folder + "/new"}) {
				t.Errorf("the denials are %v", v.Denials())
			}
		}
	})
}

func TestACopyLetsOrdinaryWorkThrough(t *testing.T) {
	onEachKernel(t, func(t *testing.T) {
		outside := scratchIn(t, sharedMemory)
		v := openView(t, ModeCopy, Config{})
		wantOutput(t, v, "piped", `set -e; outside=$1; shift
			mkdir -p "$TMPDIR/a/b" "$outside" ~/c; rm -f "$outside/missing"
			echo x >f; chmod 600 f; touch f; ln f g; mv g ~/c; ln -s "$outside/file" link; touch -h link; rm link
			echo x >/dev/null; echo piped >/dev/stdout
			echo x >"$outside.own"; mv "$outside.own" "$outside.left"
			sleep 60 & kill $!
			"$@"`, append([]string{outside}, actor("tmpfile")...)...)
		for _, server := range [][2]string{
			{"tcp", "127.0.0.1:0"}, {"tcp", ":0"}, {"udp", "127.0.0.1:0"}, {"unix", "s"}, {"unix", "@" + outside}, {"unixgram", "@" + outside},
		} {
			if exit := run(t, v, Command{Argv: actor("loopback", server[0], server[1])}); !exit.OK() {
				t.Errorf("%v: %+v", server, exit)
			}
		}
		must(t, v.Close())
		if exists(outside+".left") || len(v.Denials()) > 0 {
			t.Errorf("shared memory is left: %v; denials: %v", exists(outside+".left"), v.Denials())
		}
	})
}

func TestOnlyTheirOwnServersAndProcessesAreInReach(t *testing.T) {
	bystander := exec.CommandContext(t.Context(), "sleep", "60")
	must(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
	folder := scratchIn(t, "/tmp")
	attempts := map[Denial][][]string{}
	for _, server := range []struct {
		network, address string
		kind             DenialKind
	}{{"tcp", "127.0.0.1:0", DeniedTCP}, {"udp", "127.0.0.1:0", DeniedUDP}, {"unix", folder + "/s", DeniedSocket}, {"unix", "@" + folder, DeniedSocket}} {
		socket, address, err := serve(server.network, server.address)
		must(t, err)
		defer socket.Close()
		d := Denial{server.kind, address}
		if attempts[d] = [][]string{actor("dial", server.network, address)}; d.Kind == DeniedUDP {
			attempts[d] = append(attempts[d], actor("send", "sendto", address), actor("send", "sendmsg", address))
		}
	}
	check := func(t *testing.T, mode string, network bool) {
		v, err := openSandbox(t, mode, Config{Network: network, Writable: []string{folder}}).WatchedView(t.Context())
		must(t, err)
		for d, commands := range attempts {
			for _, argv := range commands {
				// A private loopback loses a datagram without an error.
				if exit := run(t, v, Command{Argv: argv}); exit.OK() != network && (mode == ModeCopy || d.Kind != DeniedUDP) {
					t.Errorf("Network %v, %v: %+v", network, argv[2:], exit)
				}
			}
			if slices.Contains(v.Denials(), d) == network {
				t.Errorf("Network %v, %v: the denials are %v", network, d, v.Denials())
			}
		}
		wantOutput(t, v, "", `! kill -0 "$1"`, fmt.Sprint(bystander.Process.Pid))
	}
	onEachKernel(t, func(t *testing.T) { check(t, ModeCopy, false) })
	fakeHome(t, nil)
	check(t, ModeCopy, true)
	check(t, ModeNamespaces, false)
}

func TestAServerThatIsDownIsNoDenial(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		// A socket that does not listen keeps the port from anyone else.
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		must(t, err)
		defer unix.Close(fd)
		must(t, unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
		address, err := unix.Getsockname(fd)
		must(t, err)
		v, err := openSandbox(t, mode, Config{}).WatchedView(t.Context())
		must(t, err)
		exit := run(t, v, Command{Argv: actor("dial", "tcp", fmt.Sprint("127.0.0.1:", address.(*unix.SockaddrInet4).Port))})
		if !strings.Contains(exit.Stderr, "refused") || len(v.Denials()) > 0 {
			t.Errorf("got %+v and %v", exit, v.Denials())
		}
	})
}

func TestWritableLetsAFolderInButNotTheProjectInIt(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		top := testenv.Project(t, map[string]string{"project/file": "mine", "where": ""})
		v := openView(t, mode, Config{Root: top + "/project", Writable: []string{top}})
		wantOutput(t, v, "x", `cd "$1" && echo x >new && cat new; echo x >project/file; true`, top)
		wantHostFile(t, "mine", top, "project/file")
		if _, err := New(Config{Root: top, Writable: []string{top + "/missing"}}); advice.Next(err) == "" {
			t.Errorf("a missing folder gave %v", err)
		}
	})
}

func TestTheProbeFindsWhatEachLayerLacks(t *testing.T) {
	for only, want := range map[layers][]string{
		{Seccomp: true}: nil,
		{Landlock: 7}:   {leakMetadata, leakNetwork},
		{Landlock: 2}:   {leakMetadata, leakWrites, leakSignals, leakNetwork},
		{}:              {leakMetadata, leakWrites, leakSignals, leakNetwork},
	} {
		t.Run(fmt.Sprintf("%+v", only), func(t *testing.T) {
			fakeHome(t, nil)
			useLayers(t, only)
			if !slices.Equal(proven.leaks, want) {
				t.Errorf("got %q", proven.leaks)
			}
			patch := source.NewFile("file", "").Rewrite("altered")
			v := openView(t, ModeCopy, Config{})
			wantOutput(t, v, "unaltered", "echo unaltered")
			if err := v.Apply(patch); strings.Contains(advice.Next(err), "--unconfined") != (want != nil) {
				t.Errorf("a patch gave %v", err)
			}
			must(t, openView(t, ModeCopy, Config{Unconfined: true}).Apply(patch))
		})
	}
}

func TestAnUnconfinedCopyStillSparesDependencies(t *testing.T) {
	fakeHome(t, nil)
	useLayers(t, layers{})
	TestCopyLinksToDependenciesWithoutExposingThem(t)
}

func TestATracedCopySaysWhichOriginalsWereRead(t *testing.T) {
	fakeHome(t, nil)
	root := testenv.Project(t, map[string]string{"original": "a", "copied": "b"})
	must(t, os.WriteFile(root+"/script", []byte("cat '"+root+"/original' copied"), 0o644))
	v, err := openSandbox(t, ModeCopy, Config{Root: root}).TracedView(t.Context())
	must(t, err)
	wantOutput(t, v, "ab", "sh script")
	if got := v.OriginalsRead(); !slices.Equal(got, []string{"original"}) {
		t.Errorf("got %q", got)
	}
}
