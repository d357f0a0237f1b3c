package project

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

// A Need is something that the machine lacks, and that no patch should make up for.
type Need struct {
	// What is a clause, and Next the sentence that says how to mend it.
	What, Next string
	// Name is that of the package, program or variable, if one is known.
	Name string
}

var (
	missingVariable = regexp.MustCompile(`(?s)(?:\benviron\b.*KeyError: '|\bENV\b.*key not found: ")([A-Z][A-Z\d_]+)|` +
		`(?i:environment variable) \W?([A-Z][A-Z\d_]+)\W? (?:is )?(?:not set|missing|required|must be set)|` +
		`\b([A-Z]+_[A-Z\d_]+)\W? (?:is not set|must be set|env(?:ironment)? var\w* (?:is )?(?:not set|missing|required))`)
	missingCommand = regexp.MustCompile(`\b(?:ba|da)?sh: (?:\d+: |line \d+: )?([\w.+-]+): (?:command )?not found|exec: "([\w.+-]+)": executable file not found|` +
		`spawn(?:Sync)? ([\w.+-]+) ENOENT|Cannot run program "([\w.+-]+)"|(?s:subprocess\.py.*_execute_child.*)No such file or directory: '([\w.+-]+)'|` +
		`(?:\x60|spawn|popen\w*)': No such file or directory - ([\w.+-]+)`)
	goModule       = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
	refused        = regexp.MustCompile(`(?i)connection ?refused|ECONNREFUSED`)
	installedFrame = regexp.MustCompile(`[/\\](?:site-packages|dist-packages|node_modules|gems)[/\\]((?:@[\w.-]+/)?[\w.-]+)[/\\.]`)
)

// Needs returns the first thing that a report's failures lack, and whether all are of that
// kind. Gone lists files that the project had a moment ago.
func (s *Subject) Needs(report lang.Report, failures []lang.Result, gone []string) (need *Need, all bool) {
	if need = s.brokenRunner(report); need != nil && s.missingDependency(report.BuildError, gone) == nil {
		return need, true
	}
	need, all = nil, true
	var messages []string
	if report.BuildError != "" {
		messages = append(messages, report.BuildError)
	}
	for _, failure := range failures {
		messages = append(messages, failure.Message)
	}
	for _, message := range messages {
		own := cmp.Or(s.missingDependency(message, gone), s.missingSetting(message))
		need, all = cmp.Or(need, own), all && own != nil
	}
	return need, all && need != nil
}

func group(pattern *regexp.Regexp, text string) (name string, ok bool) {
	match := pattern.FindStringSubmatch(text)
	if match == nil {
		return "", false
	}
	return cmp.Or(match[1:]...), true
}

func (s *Subject) missingDependency(message string, gone []string) *Need {
	var languages []*lang.Language
	for _, name := range s.Sources {
		if l := s.Language(name); !slices.Contains(languages, l) {
			languages = append(languages, l)
		}
	}
	for _, l := range languages {
		for _, lack := range l.Lacks {
			if name, ok := group(lack.Pattern, message); ok && !s.owns(name, gone) {
				what := "the project's dependencies are not installed"
				if name != "" {
					what = name + " is not installed"
				}
				return &Need{what, "Run " + s.installer(lack, name) + ".", name}
			}
		}
	}
	return nil
}

// owns reports whether a name that could not be loaded begins or ends like a file or folder of the project.
func (s *Subject) owns(name string, gone []string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '.' })
	if module, err := readText(s.Root, "go.mod"); err == nil && strings.Contains(name, "/") {
		own, _ := group(goModule, module.Text)
		return strings.HasPrefix(name+"/", own+"/")
	}
	return len(parts) > 0 && slices.ContainsFunc(slices.Concat(s.Files, gone), func(file string) bool {
		return s.Language(file) != nil && (slices.Contains(strings.Split(path.Dir(file), "/"), parts[0]) || stem(file) == parts[0] || path.Base(file) == path.Base(name))
	})
}

func (s *Subject) installer(lack lang.Lack, name string) string {
	name, _, _ = strings.Cut(strings.TrimSuffix(name, ".h"), ".")
	normal := strings.NewReplacer("_", "-")
	for _, install := range lack.Installs {
		text, err := os.ReadFile(filepath.Join(s.Root, install.Manifest))
		mentioned := regexp.MustCompile(`(?i)(^|[^\w-])` + regexp.QuoteMeta(normal.Replace(name)) + `($|[^\w-])`).MatchString(normal.Replace(string(text)))
		if install.Manifest == "" || err == nil && (mentioned || !install.Names) {
			return strings.ReplaceAll(install.Command, "$NAME", name)
		}
	}
	return "the command that installs it"
}

func (s *Subject) missingSetting(message string) *Need {
	if name, ok := group(missingVariable, message); ok && !s.testsMention(name) {
		if _, set := os.LookupEnv(name); set {
			return &Need{"the tests need the variable " + name + ", which the sandbox withholds", "Run darn with --env " + name + ".", name}
		}
		return &Need{"the variable " + name + " is not set", "Run darn with --env " + name + "=VALUE.", name}
	}
	if name, ok := group(missingCommand, message); ok {
		return &Need{"the program " + name + " is not found", "Install it, or put it on your PATH.", name}
	}
	if s.Sandbox.Network && refused.MatchString(message) {
		return &Need{"a service that the tests need refuses the connection", "Start it, and run darn again.", ""}
	}
	return nil
}

// testsMention is a sign that the tests decide themselves whether a variable is set.
func (s *Subject) testsMention(name string) bool {
	sets := regexp.MustCompile(`(?i)(setenv|delenv|environ\.pop|patch\.dict|stub_?env|ENV\.delete)\b.*\b` + name + `\b`)
	return slices.ContainsFunc(s.Tests, func(test string) bool {
		file, err := s.File(test)
		return err == nil && strings.Contains(file.Text, name) && sets.MatchString(file.Text)
	})
}

// brokenRunner recognises a runner that crashed in installed code, before it came to any of the project's.
func (s *Subject) brokenRunner(report lang.Report) *Need {
	text := report.BuildError + "\n" + report.Output
	frames := installedFrame.FindAllStringSubmatch(text, -1)
	ran := slices.ContainsFunc(report.Results, func(r lang.Result) bool { return r.ID != lang.WholeCommand })
	if ran || report.BuildError == "" || len(frames) == 0 || len(source.NewFinder(slices.Concat(s.Sources, s.Tests)).Places(text)) > 0 {
		return nil
	}
	name := strings.TrimSuffix(frames[len(frames)-1][1], ".py")
	return &Need{fmt.Sprintf("the test runner crashes in the installed package %s, before it loads any of your code", name), "Upgrade or remove " + name + ".", ""}
}
