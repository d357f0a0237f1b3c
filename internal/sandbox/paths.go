package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darn/darn/internal/base/userdir"
)

// The usual places of credentials, under the home folder and under the XDG configuration folder.
var (
	homeCredentials = strings.Fields(`
		.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .pgpass .my.cnf .s3cfg .boto
		.pypirc .npmrc .yarnrc.yml .gem/credentials .local/share/gem/credentials .cargo/credentials
		.cargo/credentials.toml .composer/auth.json .m2/settings-security.xml .vault-token .password-store
		.terraform.d/credentials.tfrc.json .local/share/keyrings .cache/huggingface/token
		.cache/huggingface/stored_tokens .huggingface .ollama/id_ed25519 .anthropic .openai .claude .claude.json
		.codex .gemini .mozilla .Xauthority .bash_history .zsh_history .bashrc .zshrc .zshenv`)
	configCredentials = strings.Fields(`
		darn gh hub glab-cli gcloud git/credentials composer/auth.json pypoetry/auth.toml containers/auth.json
		rclone op sops github-copilot google-chrome chromium`)
)

// hiddenPaths returns the real paths that commands must not read.
func hiddenPaths(config Config) []string {
	paths := slices.Clone(config.Hide)
	add := func(folder string, names []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	add(os.Getenv("HOME"), homeCredentials)
	add(filepath.Join(os.Getenv("HOME"), ".config"), configCredentials)
	add(os.Getenv("XDG_CONFIG_HOME"), configCredentials)
	// A folder named .env is a virtual environment.
	if info, err := os.Stat(filepath.Join(os.Getenv("HOME"), ".env")); err == nil && !info.IsDir() {
		add(os.Getenv("HOME"), []string{".env"})
	}
	for _, locate := range []func() (string, error){userdir.Cache, userdir.State, userdir.Config} {
		if folder, err := locate(); err == nil {
			paths = append(paths, folder)
		}
	}
	return slices.DeleteFunc(realPaths(paths), func(path string) bool { return path == config.Root })
}

// realPaths resolves the absolute paths that exist, and sorts them, so that a
// folder comes before what it holds.
func realPaths(paths []string) []string {
	var found []string
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil && filepath.IsAbs(path) && resolved != "/" {
			found = append(found, resolved)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// sharedCache makes the folder behind View.Cache. Without one darn is only slower.
func sharedCache() string {
	cache, err := userdir.Cache()
	if err != nil {
		return ""
	}
	cache = filepath.Join(cache, "builds-v1")
	if os.MkdirAll(cache, 0o700) != nil {
		return ""
	}
	cache, _ = filepath.EvalSymlinks(cache)
	return cache
}

// relativeTo returns path relative to folder, if it is folder or lies inside.
func relativeTo(folder, path string) (string, bool) {
	rel, err := filepath.Rel(folder, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

func contains(folder, path string) bool {
	_, inside := relativeTo(folder, path)
	return inside
}

// relocate moves path to the folder to, if it lies in the folder from.
func relocate(path, from, to string) string {
	if rel, inside := relativeTo(from, path); inside {
		return filepath.Join(to, rel)
	}
	return path
}
