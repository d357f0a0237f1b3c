package userdir

import (
	"strings"
	"testing"
)

func TestPrecedence(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for _, c := range []struct{ own, xdg, want string }{
		{"", "", "/home/ada/.local/state/darn"},
		{"", "relative", "/home/ada/.local/state/darn"},
		{"", "/state", "/state/darn"},
		{"/own", "/state", "/own"},
	} {
		t.Setenv("DARN_STATE_DIR", c.own)
		t.Setenv("XDG_STATE_HOME", c.xdg)
		if got, err := State(); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestWithoutAHomeTheErrorNamesTheVariableToSet(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, "")
	}
	for variable, locate := range map[string]func() (string, error){"DARN_CACHE_DIR": Cache, "DARN_STATE_DIR": State, "DARN_CONFIG_DIR": Config} {
		t.Setenv(variable, "")
		if _, err := locate(); err == nil || !strings.Contains(err.Error(), variable) {
			t.Errorf("%s: got %v", variable, err)
		}
	}
}
