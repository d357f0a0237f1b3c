package prompt_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/darn/darn/internal/base/advice"
	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/model/prompt"
)

var set = prompt.Set{Name: "demo", Files: fstest.MapFS{
	"prompts/fix.tmpl":  {Data: []byte(`{{template "role"}} {{fence "md" .Code}}`)},
	"prompts/role.tmpl": {Data: []byte("Built in.")},
}}

func render(t *testing.T, files map[string]string) (string, error) {
	templates, err := set.Load(testenv.Project(t, files))
	if err != nil {
		return "", err
	}
	return templates.Render("fix", struct{ Code string }{"```\n{{x}}\n"})
}

func TestAUsersFileReplacesOneTemplate(t *testing.T) {
	got, err := render(t, map[string]string{"demo/role.tmpl": "\ufeffMine.\r\n"})
	if want := "Mine.\n ````md\n```\n{{x}}\n````"; got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"demo/fix.tmpl", "{{.Code", "demo/fix"},
		{"demo/fix.tmpl", "{{.Cod}}", "Cod"},
		{"demo/fixx.tmpl", "", "replaces no prompt"},
	} {
		if _, err := render(t, map[string]string{c.file: c.text}); err == nil || !strings.Contains(err.Error(), c.want) || advice.Next(err) == "" {
			t.Errorf("%s with %q gave %v", c.file, c.text, err)
		}
	}
}
