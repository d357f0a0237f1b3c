package sandbox

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// redirect makes the project's absolute path lead into a copy, wherever a word
// of text starts with it, as in "cd /srv/shop && make" or "-I/srv/shop/include".
func (v *View) redirect(text string) string {
	config := v.sandbox.config
	if config.Shallow || config.Root == v.Root() || !strings.Contains(text, config.Root) {
		return text
	}
	const separators = " \t\n\"'=:;,()<>|&"
	var moved strings.Builder
	done := 0
	for at := 0; ; {
		i := strings.Index(text[at:], config.Root)
		if i < 0 {
			return moved.String() + text[done:]
		}
		start := at + i
		at = start + len(config.Root)
		prefix := text[strings.LastIndexAny(text[:start], separators)+1 : start]
		starts := prefix == "" || prefix == "-I" || prefix == "-L"
		ends := at == len(text) || strings.IndexByte(separators+"/", text[at]) >= 0
		// The view's own folders lie in the project if TMPDIR or darn's cache does.
		own := strings.HasPrefix(text[start:], filepath.Dir(v.Scratch())) || strings.HasPrefix(text[start:], v.cache.path)
		if starts && ends && !own {
			moved.WriteString(text[done:start] + v.Root())
			done = at
		}
	}
}

func (v *View) redirectAll(texts []string) []string {
	moved := make([]string, len(texts))
	for i, text := range texts {
		moved[i] = v.redirect(text)
	}
	return moved
}

//go:embed helper/sitecustomize.py
var siteCustomize []byte

// redirectPython makes every Python in a view import from the copy what an
// editable install names in the original, wherever its environment lies.
func redirectPython(env environment, folder, original, copied string) error {
	folder = filepath.Join(folder, "site")
	env["PYTHONPATH"] = strings.TrimPrefix(env["PYTHONPATH"]+":"+folder, ":")
	return errors.Join(os.Mkdir(folder, 0o700),
		os.WriteFile(folder+"/sitecustomize.py", siteCustomize, 0o600), os.WriteFile(folder+"/roots", []byte(original+"\x00"+copied), 0o600))
}
