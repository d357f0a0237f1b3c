package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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
	v := openView(t, ModeCopy, Config{Root: root, Unconfined: true})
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
	wantOutput(t, v, v.Root()+"/src:/opt/lib", `echo "${PYTHONPATH%:*}"; rm ~/.tool-versions`)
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

func TestACopyHasItsNeighbours(t *testing.T) {
	fakeHome(t, nil)
	top := testenv.Project(t, map[string]string{
		"checkout/file": "1", "repo/go.work": "2", "repo/libs/sibling/file": "3", "repo/node_modules/left/index.js": "4", "repo/apps/own/code": "bug",
	})
	must(t, os.Symlink("../apps/own", top+"/repo/node_modules/own"))
	v := openView(t, ModeCopy, Config{Root: top + "/repo/apps/own"})
	must(t, v.Apply(source.NewFile("code", "bug").Rewrite("fix")))
	wantOutput(t, v, "1234fixfix", "cd ../.. && cat ../checkout/file go.work libs/sibling/file node_modules/left/index.js node_modules/own/code apps/own/code")
	must(t, v.Close())
	wantHostFile(t, "3", top, "repo/libs/sibling/file")
}

func TestTheProjectsPathInACommandLeadsIntoTheCopy(t *testing.T) {
	fakeHome(t, nil)
	root := testenv.Project(t, nil)
	v := openView(t, ModeCopy, Config{Root: root})
	for text, want := range map[string]string{
		"cd ROOT && cc -IROOT/include 'ROOT/a.c'": "cd COPY && cc -ICOPY/include 'COPY/a.c'",
		"PATH=ROOT/bin:ROOT":                      "PATH=COPY/bin:COPY",
		"ROOT-old /backupROOT COPY":               "ROOT-old /backupROOT COPY",
	} {
		paths := strings.NewReplacer("ROOT", root, "COPY", v.Root())
		if got := run(t, v, Command{Argv: []string{"printf", "%s", paths.Replace(text)}}).Stdout; got != paths.Replace(want) {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestEditableInstallsImportTheCopy(t *testing.T) {
	testenv.Need(t, "python3")
	root := testenv.Project(t, map[string]string{"src/listed.py": "x = 'bug'", "flat/mapped.py": "x = 'bug'", "late/added.py": "x = 'bug'"})
	environment := filepath.Join(t.TempDir(), "venv")
	must(t, exec.CommandContext(t.Context(), "python3", "-m", "venv", "--without-pip", environment).Run())
	site, _ := filepath.Glob(environment + "/lib/*/site-packages")
	must(t, os.WriteFile(site[0]+"/own.pth", []byte(root+"/src\nimport __editable___own\n"), 0o644))
	must(t, os.WriteFile(site[0]+"/__editable___own.py", fmt.Appendf(nil, `
import importlib.util, sys
MAPPING = {"mapped": %q}
class Finder:
    def find_spec(name, *_):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + ".py") if name in MAPPING else None
sys.meta_path.append(Finder)
`, root+"/flat/mapped"), 0o644))
	t.Setenv("DARN_CACHE_DIR", t.TempDir())
	v := openView(t, ModeCopy, Config{Root: root})
	for _, name := range []string{"src/listed.py", "flat/mapped.py", "late/added.py"} {
		must(t, v.WriteFile(name, []byte("x = 'fix'")))
	}
	must(t, v.WriteFile("main.py", fmt.Appendf(nil, "import sys; sys.path.append(%q); import listed, mapped, added; print(listed.x, mapped.x, added.x)", root+"/late")))
	wantOutput(t, v, "fix fix fix", `"$1/bin/python" main.py`, environment)
}
