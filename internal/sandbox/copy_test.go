package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/source"
)

func TestCopyLinksToDependenciesWithoutExposingThem(t *testing.T) {
	fakeHome(t, nil)
	root := testenv.Project(t, map[string]string{
		"node_modules/left/index.js": "left", ".venv/pyvenv.cfg": "", ".venv/lib/six.py": "six", "packages/own/index.js": "bug",
	})
	must(t, os.Mkdir(root+"/node_modules/@scope", 0o755))
	must(t, os.Symlink("../../packages/own", root+"/node_modules/@scope/own"))
	must(t, os.Symlink(root+"/packages/own/index.js", root+"/absolute"))
	v := openView(t, ModeCopy, Config{Root: root})
	must(t, v.Apply(source.NewFile("packages/own/index.js", "bug").Rewrite("fix")))

	wantOutput(t, v, "leftsixfixfix", "cat node_modules/left/index.js .venv/lib/six.py node_modules/@scope/own/index.js absolute")
	wantOutput(t, v, "", "test -L node_modules/left && test -L .venv/lib && mkdir node_modules/.cache")
	run(t, v, shell("for f in node_modules/left/index.js .venv/lib/six.py absolute; do echo x | tee $f; done"))
	wantHostFile(t, "left", root, "node_modules/left/index.js")
	wantHostFile(t, "six", root, ".venv/lib/six.py")
	wantHostFile(t, "bug", root, "packages/own/index.js")
}

func TestCopyHasItsOwnHomeAndStillFindsToolchains(t *testing.T) {
	home := fakeHome(t, map[string]string{".pyenv/version": "3.12", ".tool-versions": "ruby", ".netrc": "hush"})
	root := testenv.Project(t, nil)
	t.Setenv("PYENV_ROOT", "")
	t.Setenv("PYTHONPATH", root+"/src:/opt/lib")
	t.Setenv("DARN_SANDBOX", "copy")
	s, err := New(Config{Root: root})
	must(t, err)
	defer s.Close()
	if got := s.Isolation(); got.Mode != ModeCopy || got.Reason == "" || len(got.NotEnforced) == 0 {
		t.Errorf("got %+v", got)
	}
	v := viewOf(t, s)
	wantOutput(t, v, "3.12ruby", `cat ~/.netrc; cat "$PYENV_ROOT/version" ~/.tool-versions`)
	wantOutput(t, v, v.Root()+"/src:/opt/lib", `echo "$PYTHONPATH"; rm ~/.tool-versions`)
	wantHostFile(t, "ruby", home, ".tool-versions")
}

func TestOnlyStaleCopiesAreSwept(t *testing.T) {
	fakeHome(t, nil)
	temp := testenv.Project(t, map[string]string{
		"darn-view-stale/" + lockFile: "", "darn-view-stale/locked/file": "", "darn-view-young/" + lockFile: "", "darn-view-notes/file": "",
	})
	must(t, os.Chmod(temp+"/darn-view-stale/locked", 0o500))
	t.Setenv("TMPDIR", temp)
	inUse, err := newTemporaryFolder()
	must(t, err)
	defer inUse.lock.Close()
	old := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(temp+"/darn-view-stale/"+lockFile, old, old))
	must(t, os.Chtimes(inUse.lock.Name(), old, old))

	openSandbox(t, ModeCopy, Config{})
	for name, want := range map[string]bool{"darn-view-stale": false, "darn-view-young": true, "darn-view-notes": true, filepath.Base(inUse.path): true} {
		if exists(filepath.Join(temp, name)) != want {
			t.Errorf("%s: want kept = %v", name, want)
		}
	}
}
