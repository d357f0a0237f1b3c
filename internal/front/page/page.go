// Package page writes a repair, or some benchmark runs, as one HTML file that
// needs no other.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/darn/darn/internal/base/version"
	"github.com/darn/darn/internal/front/terminal"
)

//go:embed assets
var assets embed.FS

// maxText bounds one piece of a user's text, such as a test's output.
const maxText = 30_000

// write renders the template of that name inside the shell. Templates pass each
// text of the user's through "text" or "prose", which apply redact.
func write(w io.Writer, name string, data any, redact func(string) string) error {
	style, err := concatenate("page.css", name+".css")
	if err != nil {
		return err
	}
	script, err := concatenate("page.js", name+".js")
	if err != nil {
		return err
	}
	digest := sha256.Sum256([]byte(script))
	text := func(s string) string { return shown(redact(s)) }
	t, err := template.New("shell.html").Funcs(template.FuncMap{
		// The browser may load nothing, and run no script but this one.
		"policy": func() string {
			return "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
		},
		"style":   func() template.HTML { return template.HTML("<style>" + style + "</style>") },
		"script":  func() template.HTML { return template.HTML(`<script type="module">` + script + "</script>") },
		"version": version.String,
		"text":    text,
		"prose":   func(s string) template.HTML { return prose(text(s)) },
		"number":  number,
		"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"dollars": func(cost float64) string { return fmt.Sprintf("$%.4f", cost) },
		"inc":     func(i int) int { return i + 1 },
	}).ParseFS(assets, "assets/shell.html", "assets/"+name+".html")
	if err != nil {
		return err
	}
	return t.Execute(w, data)
}

// concatenate joins those of the assets that exist.
func concatenate(names ...string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		if _, err := fs.Stat(assets, "assets/"+name); err != nil {
			continue
		}
		data, err := assets.ReadFile("assets/" + name)
		if err != nil {
			return "", err
		}
		all.Write(data)
	}
	// A browser hashes a script after it has dropped carriage returns.
	return strings.ReplaceAll(all.String(), "\r", ""), nil
}

// shown makes text fit to read, and keeps both ends of one that is too long.
func shown(text string) string {
	if len(text) > maxText {
		text = fmt.Sprintf("%s\n… %s bytes left out …\n%s", text[:maxText/2], number(len(text)-maxText), text[len(text)-maxText/2:])
	}
	return terminal.Printable(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n"))
}

var quoted = regexp.MustCompile("`([^`\n]+)`")

// prose sets the parts between backticks as code.
func prose(text string) template.HTML {
	return template.HTML(quoted.ReplaceAllString(template.HTMLEscapeString(text), "<code>$1</code>"))
}

func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
