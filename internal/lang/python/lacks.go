package python

import (
	"regexp"

	"github.com/darn/darn/internal/lang"
)

var lacks = []lang.Lack{
	{Pattern: regexp.MustCompile(`(?:ModuleNotFoundError|python[\d.]*): No module named '?([\w.]+)`), Installs: []lang.Install{
		{Manifest: "uv.lock", Names: true, Command: "uv sync --all-groups"},
		{Manifest: "poetry.lock", Names: true, Command: "poetry install"},
		{Manifest: "requirements-dev.txt", Names: true, Command: "python -m pip install -r requirements-dev.txt"},
		{Manifest: "requirements.txt", Names: true, Command: "python -m pip install -r requirements.txt"},
		{Manifest: "pyproject.toml", Names: true, Command: "python -m pip install $NAME"},
		// A stranger may own the package that has the module's name.
		{Command: "python -m pip install PACKAGE, where PACKAGE is the one that provides $NAME"},
	}},
}
