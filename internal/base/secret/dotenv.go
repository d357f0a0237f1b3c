package secret

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	dotenvName = regexp.MustCompile(`^\.env([._-].+|rc)?$|\.(flask)?env$`)
	sampleName = regexp.MustCompile(`(?i)(^|[._-])(example|sample|template|dist)([._-]|$)`)
	// The second group is a quoted value, which may span lines, and the third a bare one.
	assignment = regexp.MustCompile(`(?:^|[\r\n])[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*` +
		"(?:(\"(?:\\\\.|[^\"\\\\])*\"|'[^']*'|`[^`]*`)|([^\r\n]*))")
	comment   = regexp.MustCompile(`(^|[ \t])#.*`)
	unescaper = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\t`, "\t", `\"`, `"`, `\$`, "$", `\\`, `\`)
)

// Bounds on the search for .env files.
const (
	maxDepth   = 3
	maxFolders = 2_000
	maxSize    = 1 << 20
)

// dotenvPairs reads the .env files in and under root, and those above it that
// loaders find by walking up, as far as the top of the repository.
func dotenvPairs(root string) (pairs []string) {
	if root == "" {
		return nil
	}
	read := func(dir string) (folders []string) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() && name[0] != '.' && name != "node_modules" && name != "vendor" {
				folders = append(folders, filepath.Join(dir, name))
			} else if strings.Contains(name, "env") && dotenvName.MatchString(name) && !sampleName.MatchString(name) {
				pairs = append(pairs, readDotenv(filepath.Join(dir, name))...)
			}
		}
		return folders
	}
	for depth, level := 0, []string{root}; depth <= maxDepth; depth++ {
		var below []string
		for _, dir := range level[:min(len(level), maxFolders)] {
			below = append(below, read(dir)...)
		}
		level = below
	}
	for dir := root; dir != filepath.Dir(dir) && !exists(filepath.Join(dir, ".git")); {
		dir = filepath.Dir(dir)
		read(dir)
	}
	return pairs
}

// readDotenv returns NAME=VALUE for every way to read each value. Loaders differ
// on escapes and comments, and a test may print the file itself, so no one
// loader's parser would do.
func readDotenv(path string) (pairs []string) {
	// Reading a pipe would block.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	data, _ := os.ReadFile(path)
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	for _, match := range assignment.FindAllStringSubmatch(string(data), -1) {
		readings := []string{strings.TrimSpace(comment.ReplaceAllString(match[3], ""))}
		if quoted := match[2]; quoted != "" {
			inner := quoted[1 : len(quoted)-1]
			readings = []string{inner, unescaper.Replace(inner)}
		} else if head, _, found := strings.Cut(readings[0], "#"); found {
			readings = append(readings, head)
		}
		for _, value := range readings {
			pairs = append(pairs, match[1]+"="+value)
		}
	}
	return pairs
}
