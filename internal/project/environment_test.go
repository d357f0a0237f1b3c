package project

import (
	"strings"
	"testing"

	"github.com/darn/darn/internal/dev/testenv"
	"github.com/darn/darn/internal/lang"
)

func TestWhatTheMachineLacks(t *testing.T) {
	s, err := Open(t.Context(), Spec{TestCommand: "true", Path: testenv.Project(t, map[string]string{
		"shop/cart.py": "x = 1\n", "web/app.js": "x = 1\n", "lib/tax.rb": "x = 1\n", "a.go": "package a\n", "a.c": "int x;\n", "a.php": "<?php\n",
		"go.mod": "module example.com/shop\n", "package.json": `{"dependencies": {"left-pad": "1"}}`, "pyproject.toml": `dependencies = ["zone-plot"]`,
	})})
	if err != nil {
		t.Fatal(err)
	}
	for message, want := range map[string]string{
		"E   ModuleNotFoundError: No module named 'zone_plot.maps'":                     "Run python -m pip install zone_plot.",
		"E   ModuleNotFoundError: No module named 'yaml'":                               "the one that provides yaml",
		"Error: Cannot find module 'left-pad'":                                          "Run npm install.",
		"a.go:3:8: no required module provides package example.com/x/y; to add it:":     "Run go mod tidy.",
		"cannot load such file -- money (LoadError)":                                    "gem install money",
		"Failed opening required '/p/vendor/autoload.php'":                              "Run composer install.",
		"a.c:1:10: fatal error: zlib.h: No such file or directory":                      "provides zlib",
		"url = os.environ[\"SHOP_URL\"]\nE   KeyError: 'SHOP_URL'":                      "--env SHOP_URL=VALUE",
		"RuntimeError: SHOP_URL is not set":                                             "--env SHOP_URL=VALUE",
		"java.io.IOException: Cannot run program \"dot\"":                               "Install it",
		"/bin/sh: 1: tsc: not found":                                                    "Install it",
		"File \"/v/site-packages/old_plugin/hook.py\", line 3\nAttributeError: no such": "Upgrade or remove old_plugin.",

		"E   ModuleNotFoundError: No module named 'shop.basket'":                 "",
		"E   ModuleNotFoundError: No module named 'moved'":                       "",
		"no required module provides package example.com/shop/internal/x;":       "",
		"Error: Cannot find module './basket'":                                   "",
		"a.go:3:8: no required module provides package example.com/shop/basket;": "",
		"E   KeyError: 'SHOP_URL'":                                               "",
		"shop/cart.py:1: in f\n/v/site-packages/lib/x.py:3: TypeError":           "",
	} {
		got := ""
		if need, _ := s.Needs(lang.Report{BuildError: message}, nil, []string{"moved.py"}); need != nil {
			got = need.Next
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}
