package golang

import (
	"cmp"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	exportedName = regexp.MustCompile(`(?m)^(?:func (?:\([^)]*\) )?|type |var |const |\t)([A-Z]\w*)[ (\[\n]`)
	requirement  = regexp.MustCompile(`(?m)^\s*(?:require\s+)?(\S+) (v\S+)`)
	capital      = regexp.MustCompile(`[A-Z]`)
)

// installedNames reads the names and members that a package exports from its source on this machine.
func installedNames(root, module string) (names []string) {
	if !filepath.IsLocal(module) {
		return nil
	}
	for _, folder := range packageFolders(root, module) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if !entry.Type().IsRegular() || !strings.HasSuffix(entry.Name(), ".go") || strings.HasSuffix(entry.Name(), "_test.go") {
				continue
			}
			text, _ := os.ReadFile(filepath.Join(folder, entry.Name()))
			for _, m := range exportedName.FindAllSubmatch(text, -1) {
				names = append(names, string(m[1]))
			}
		}
		if names != nil {
			break
		}
	}
	return names
}

// packageFolders returns where a package may be: vendored, in the standard library, or in the module cache.
func packageFolders(root, module string) []string {
	folders := []string{filepath.Join(root, "vendor", module)}
	if command, err := exec.LookPath("go"); err == nil {
		command, _ = filepath.EvalSymlinks(command)
		folders = append(folders, filepath.Join(cmp.Or(os.Getenv("GOROOT"), filepath.Dir(filepath.Dir(command))), "src", module))
	}
	cache := cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(cmp.Or(filepath.SplitList(build.Default.GOPATH)...), "pkg", "mod"))
	manifest, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	for _, m := range requirement.FindAllStringSubmatch(string(manifest), -1) {
		if rest, found := strings.CutPrefix(module+"/", m[1]+"/"); found {
			escaped := capital.ReplaceAllStringFunc(m[1]+"@"+m[2], func(letter string) string { return "!" + strings.ToLower(letter) })
			folders = append(folders, filepath.Join(cache, escaped, rest))
		}
	}
	return folders
}
