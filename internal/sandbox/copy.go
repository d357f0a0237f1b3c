package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/base/advice"
)

const processBurstGap = "a burst of new processes is stopped only at the next check, some milliseconds later"

func copyGaps(config Config) []string {
	gaps := []string{"tests can read your files outside the project, credentials included"}
	if canRestrictWrites() {
		gaps = append(gaps, "tests can write to shared temporary folders, and change the modes and times of your files")
	} else {
		gaps = append(gaps, "tests can write to your files by their absolute paths")
	}
	if !config.Network {
		gaps = append(gaps, "tests can use the network")
	}
	if !canRestrictSignals() {
		gaps = append(gaps, "tests can signal your other processes")
	}
	return slices.Concat(gaps, []string{
		"tests can see your other processes, and use local sockets",
		"the project is at another path, so absolute paths still lead to the unpatched code",
		"the size of each file is limited, but not their total",
		processBurstGap,
	}, processGaps)
}

func (s *Sandbox) copyView(ctx context.Context) (*View, error) {
	folder, err := newTemporaryFolder()
	if err != nil {
		return nil, err
	}
	folders := layout{
		// The project keeps its name, which some tools take for the package's.
		Root:    filepath.Join(folder.path, "project", cmp.Or(strings.Trim(filepath.Base(s.config.Root), "/"), "root")),
		Scratch: filepath.Join(folder.path, "scratch"),
		Cache:   cmp.Or(s.cache, filepath.Join(folder.path, "cache")),
	}
	env := s.copyEnvironment(folder.path, folders)
	for _, path := range []string{filepath.Dir(folders.Root), folders.Scratch, folders.Cache, folder.path + "/home", folder.path + "/tmp"} {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return nil, errors.Join(err, folder.remove())
		}
	}
	var writable []string
	if canRestrictWrites() {
		writable = append(s.sharedTemporaryFolders(), folder.path, folders.Cache)
	}
	// The supervisor comes first, to remove the copy even if darn dies while making it.
	link, err := folder.supervise(ctx, writable)
	if err != nil {
		return nil, err
	}
	project := copier{from: s.config.Root, to: folders.Root, skip: hiddenPaths(s.config), shallow: s.config.Shallow, share: s.dependencies.share}
	if err := project.tree(ctx, project.from, project.to); err != nil {
		err = advice.Wrap(fmt.Errorf("copying the project: %w", err), "Free some space, or set TMPDIR to a folder that has more.")
		return nil, errors.Join(err, link.close())
	}
	for _, name := range homeSettings {
		_ = copyFile(filepath.Join(s.inherited["HOME"], name), filepath.Join(folder.path, "home", name)) // Most are missing.
	}
	return s.newView(link, "", folders, env)
}

// sharedTemporaryFolders stay writable, for programs that ignore TMPDIR, unless
// the user's own files are in them.
func (s *Sandbox) sharedTemporaryFolders() []string {
	own := realPaths([]string{s.config.Root, s.inherited["HOME"]})
	return slices.DeleteFunc(realPaths([]string{"/tmp", "/var/tmp", "/dev/shm"}), func(folder string) bool {
		return slices.ContainsFunc(own, func(path string) bool { return contains(folder, path) })
	})
}

// homeSettings choose a toolchain's version, and are copied into the private home.
var homeSettings = []string{".tool-versions", ".python-version", ".ruby-version", ".nvmrc"}

// homeToolchains gives, for each variable, where a toolchain looks under the home folder when it is unset.
var homeToolchains = map[string][]string{
	"PYENV_ROOT": {".pyenv"}, "RBENV_ROOT": {".rbenv"}, "NVM_DIR": {".nvm"}, "VOLTA_HOME": {".volta"},
	"ASDF_DATA_DIR": {".asdf"}, "MISE_DATA_DIR": {".local/share/mise"}, "MISE_CONFIG_DIR": {".config/mise"},
	"CARGO_HOME": {".cargo"}, "RUSTUP_HOME": {".rustup"},
	"GOPATH": {"go"}, "GOENV": {".config/go/env", "Library/Application Support/go/env"},
	"UV_PYTHON_INSTALL_DIR": {".local/share/uv/python"},
}

// homeLinks are installed packages that no variable can point to.
var homeLinks = []string{".gem", ".local/share/gem", ".local/lib", "Library/Python", ".m2/repository"}

func (s *Sandbox) copyEnvironment(folder string, folders layout) environment {
	env := maps.Clone(s.inherited)
	home := env["HOME"]
	for name, places := range homeToolchains {
		for _, place := range places {
			if path := filepath.Join(home, place); env[name] == "" && home != "" && exists(path) {
				env[name] = path
			}
		}
	}
	for _, place := range homeLinks {
		link := filepath.Join(folder, "home", place)
		if path := filepath.Join(home, place); home != "" && exists(path) && os.MkdirAll(filepath.Dir(link), 0o700) == nil {
			_ = os.Symlink(path, link)
		}
	}
	for _, name := range []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CCACHE_DIR", "UV_CACHE_DIR", "PYTHONPYCACHEPREFIX"} {
		delete(env, name)
	}
	env["HOME"], env["TMPDIR"] = filepath.Join(folder, "home"), filepath.Join(folder, "tmp")
	env["GOCACHE"] = filepath.Join(folders.Cache, "go-build")
	if canRestrictWrites() && !slices.Contains(s.sharedTemporaryFolders(), "/tmp") {
		// The JVM ignores TMPDIR.
		env["JAVA_TOOL_OPTIONS"] = strings.TrimSpace(env["JAVA_TOOL_OPTIONS"] + " -Djava.io.tmpdir=" + strconv.Quote(env["TMPDIR"]))
	}
	maps.Copy(env, s.granted)
	if s.config.Shallow {
		return env
	}
	for name, value := range env {
		paths := strings.Split(value, ":")
		for i, path := range paths {
			if !contains(folder, path) {
				paths[i] = relocate(path, s.config.Root, folders.Root)
			}
		}
		env[name] = strings.Join(paths, ":")
	}
	return env
}
