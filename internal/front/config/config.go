// Package config gives flags their values from DARN_* variables and from
// configuration files, whose keys are the flags' names.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/base/userdir"
	"github.com/darn/darn/internal/source"
)

const (
	// ProjectFile is the name of a project's own configuration.
	ProjectFile = "darn.toml"
	// formatVersion is the newest value of the optional key "version".
	formatVersion = 1
	maxSize       = 1 << 20
)

// projectKeys are all that a project may set. A cloned repository must not be
// able to choose a model or an endpoint, raise a cap, weaken the sandbox or have
// files written.
var projectKeys = []string{
	"cold", "jobs", "max-candidates", "min-confidence", "protect", "runner",
	"seed", "test", "test-timeout", "timeout", "tolerance",
}

// A File is one configuration file.
type File struct {
	Path   string
	values map[string][]string
}

// Project reads the darn.toml in dir. It returns nil if there is none.
func Project(dir string) (*File, error) {
	file, tables, err := read(filepath.Join(dir, ProjectFile))
	if file == nil {
		return nil, err
	}
	for _, key := range append(slices.Sorted(maps.Keys(file.values)), tables...) {
		if !slices.Contains(projectKeys, key) {
			return nil, advice.Wrap(fmt.Errorf("%s may not set %q", file.Path, key),
				"A project may set only %s. Give anything else as a flag, or in your own config.toml.", strings.Join(projectKeys, ", "))
		}
	}
	return file, nil
}

// User reads the user's config.toml, whose keys must be known. It returns nil if
// there is none. Tables, such as prices, are left to those who use them.
func User(known func(key string) bool) (*File, error) {
	dir, err := userdir.Config()
	if err != nil {
		return nil, nil // A user with no home folder has no configuration.
	}
	file, _, err := read(filepath.Join(dir, "config.toml"))
	if file == nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(file.values)) {
		if !known(key) {
			return nil, advice.Wrap(fmt.Errorf("%s sets the unknown key %q", file.Path, key), "Keys are the names of flags; see darn fix --help.")
		}
	}
	return file, nil
}

func read(path string) (file *File, tables []string, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxSize) {
		return nil, nil, advice.Wrap(fmt.Errorf("%s is not a file of at most 1 MiB", path), "Replace or remove it.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, advice.Wrap(err, "Check that you have permission to read it.")
	}
	var document map[string]any
	if err := toml.Unmarshal([]byte(source.Decode(data)), &document); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			path = fmt.Sprintf("%s:%d", path, line)
		}
		return nil, nil, advice.Wrap(fmt.Errorf("%s: %w", path, err), `Each line should read key = value, with text in straight quotes: timeout = "30s".`)
	}
	if version, given := document["version"]; given && version != int64(formatVersion) {
		return nil, nil, advice.Wrap(fmt.Errorf("%s has version %v, and this darn reads version %d", path, version, formatVersion), "Upgrade darn.")
	}
	delete(document, "version")
	file = &File{Path: path, values: map[string][]string{}}
	var repeats []string
	for key, value := range document {
		key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
		if _, repeated := file.values[key]; repeated || slices.Contains(tables, key) {
			repeats = append(repeats, key)
		}
		switch value := value.(type) {
		case map[string]any:
			tables = append(tables, key)
		case []any:
			file.values[key] = nil
			for _, item := range value {
				file.values[key] = append(file.values[key], fmt.Sprint(item))
			}
		default:
			file.values[key] = []string{fmt.Sprint(value)}
		}
	}
	if repeats != nil {
		return nil, nil, advice.Wrap(fmt.Errorf("%s sets %q twice, in two spellings", path, slices.Min(repeats)), "Remove one.")
	}
	slices.Sort(tables)
	return file, tables, nil
}

// Variable returns the name of the environment variable that sets a flag.
func Variable(flag string) string {
	return "DARN_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// filled annotates a flag that Fill has set, since Changed holds for it too.
const filled = "filled"

// Typed reports whether a flag was given on the command line.
func Typed(flags *pflag.FlagSet, name string) bool {
	return flags.Changed(name) && flags.Lookup(name).Annotations[filled] == nil
}

// Fill sets each flag that was not given, and is not among skip: from its
// variable, or else from the first of the files that has its key.
func Fill(flags *pflag.FlagSet, skip []string, files ...*File) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed || err != nil || slices.Contains(skip, flag.Name) {
			return
		}
		origin := Variable(flag.Name)
		values := []string{os.Getenv(origin)}
		if values[0] == "" {
			i := slices.IndexFunc(files, func(f *File) bool { return f != nil && f.values[flag.Name] != nil })
			if i < 0 {
				return
			}
			origin, values = fmt.Sprintf("%s in %s", flag.Name, files[i].Path), files[i].values[flag.Name]
		}
		err = set(flags, flag, values, origin)
	})
	return err
}

func set(flags *pflag.FlagSet, flag *pflag.Flag, values []string, origin string) error {
	if _, repeatable := flag.Value.(pflag.SliceValue); len(values) > 1 && !repeatable {
		return advice.Wrap(fmt.Errorf("%s is a list", origin), "Give it one value.")
	}
	for _, value := range values {
		if err := flags.Set(flag.Name, value); err != nil {
			return advice.Wrap(fmt.Errorf("%s: %w", origin, err), "It takes what --%s takes: %s.", flag.Name, strings.ReplaceAll(flag.Usage, "`", ""))
		}
	}
	return flags.SetAnnotation(flag.Name, filled, []string{origin})
}
