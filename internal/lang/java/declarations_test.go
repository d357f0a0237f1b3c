package java

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/darn/darn/internal/source"
)

func TestMainClass(t *testing.T) {
	const main = " public static void main(String[] a) {} "
	for text, want := range map[string]string{
		"class Helper {} class Solver {" + main + "}":                            "Solver",
		"package a . b; class Demo {" + main + "} public class P {" + main + "}": "a.b.P",
		"class Demo {" + main + "} class Main {" + main + "}":                    "Main",
		"public class Outer { static class Inner {" + main + "} }":               "Outer$Inner",
		"class A { Object o = A.class; int[] x = {1};" + main + "}":              "A",
		"public class Heir extends Base {}":                                      "Heir",
		"public class Unclosed {" + main:                                         "Unclosed",
	} {
		d := scan(text)
		same(t, text, want, d.qualify(d.mainClass()))
	}
}

func TestCommentsAndLiteralsDeclareNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		words := []string{"public", "class", "X", "{", "}", "void main", "package p;", `\"`, `\\`, "'", "//", "/*"}
		noise := strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(r, "noise"), " ")
		hidden := rapid.SampledFrom([]string{"// N\n", "/* N */", `"N"`, "\"\"\"\nN\"\"\"", `'"' '{' "N"`}).Draw(r, "form")
		hidden = strings.Replace(hidden, "N", noise, 1)
		d := scan(hidden + " public class Real { " + hidden + " static void main(String[] a) {} }")
		if d.pkg != "" || d.public != "Real" || d.mainClass() != "Real" || len(d.mains) != 1 {
			r.Fatalf("%+v", d)
		}
	})
}

func TestIsTest(t *testing.T) {
	for _, c := range []struct {
		path, text string
		want       bool
	}{
		{"core/src/test/java/Fixtures.java", "class Fixtures {}", true},
		{"Checks.java", "\ufeffimport static org.junit.Assert.*;", true},
		{"Checks.java", "class Checks {\r\n  @org.junit.Test public void a() {} }", true},
		{"Contest.java", "// Test this with org.junit.Test\nclass Contest {}", false},
		{"src/main/java/TTest.java", "class TTest {}", false},
	} {
		same(t, c.text, c.want, Language.IsTest(source.NewFile(c.path, c.text)))
	}
}
