package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/source"
)

var conventions = lang.Conventions{
	Vendored: []string{
		"_vendor", ".venv", "venv", "site-packages", "__pycache__", ".tox", ".nox", ".eggs", ".mypy_cache", ".pytest_cache", ".ruff_cache",
	},
	VendorMarker: "pyvenv.cfg",
	Output:       []string{"build", "dist"},
	ImportMarks:  []string{"import "},
	TestLibrary:  regexp.MustCompile(`^(import|from) (pytest|unittest|hypothesis|mock|nose2?|hamcrest|numpy\.testing|pandas\.testing)\b`),
	Standing:     standing,
}

func standing(manifests lang.Manifests, file *source.File) lang.Standing {
	var packaging, top string
	for _, name := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
		if text, folder := manifests(file.Path, name); text != "" {
			packaging, top = packaging+"\n"+text, folder
		}
	}
	names := func(module string) bool {
		module = strings.ReplaceAll(regexp.QuoteMeta(module), "_", "[-_]")
		return regexp.MustCompile(`(?im)["']` + module + `["':*]|(^|=)\s*` + module + `\s*(:|$)`).MatchString(packaging)
	}
	inner, inSrc := strings.CutPrefix(strings.TrimPrefix(file.Path, top+"/"), "src/")
	parts := strings.Split(strings.TrimSuffix(inner, ".py"), "/")
	_, initFolder := manifests(file.Path, "__init__.py")
	declared := regexp.MustCompile(`(?m)^\[(project|metadata|tool\.poetry)\]|setup\(`).MatchString(packaging)
	switch {
	case declared && names(strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "__init__" }), ".")):
		return lang.Exported
	case inSrc, len(parts) > 1 && (declared && names(parts[0]) || !declared && initFolder == path.Dir(file.Path)):
		return lang.Packaged
	}
	return lang.Loose
}
