package intent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/darn/darn/internal/project"
	"github.com/darn/darn/internal/source"
	"github.com/darn/darn/internal/strategy"
)

// fenced writes code fences for the tildes in text.
func fenced(text string) string { return strings.ReplaceAll(text, "~", "`") }

func TestRepliesAreReadHoweverTheyAreDressed(t *testing.T) {
	want := []test{{1, "f(2 ** 3)", "8"}, {2, "f(0)", "raises ValueError"}}
	for _, reply := range []string{
		"INPUT 1: f(2 ** 3)\nEXPECTED 1: 8\nINPUT 2: f(0)\nEXPECTED 2: raises ValueError",
		"Sure!\r\n\r\n- **Input 1:** ~f(2 ** 3)~\r\n- **Expected 1**: ~8~\r\n\r\n2. input: f(0)\r\n   expected: raises ValueError\r\n\r\nI hope that helps.",
		"~~~\nINPUT: f(2 ** 3)\nEXPECTED: 8\nTest 2:\nINPUT: f(0)\nEXPECTED: raises ValueError\n~~~",
		"INPUT 1:\n~~~python\nf(2 ** 3)\n~~~\nEXPECTED 1:\n8\nINPUT 2: f(9)\nINPUT 3: f(0)\nEXPECTED 3: raises ValueError\nINPUT 4: f(0)\nEXPECTED 4: 1",
	} {
		if diff := cmp.Diff(want, readTests(fenced(reply), 10)); diff != "" {
			t.Errorf("%q:\n%s", reply, diff)
		}
	}
	got := readTests(fenced("INPUT 1:\n~~~\n  a\n\nb\n~~~\nEXPECTED 1:\n~~~\nInput: a\n~~~"), 10)
	if diff := cmp.Diff([]test{{1, "  a\n\nb", "Input: a"}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheScoreIsTheShareOfOtherOutputs(t *testing.T) {
	first := []test{{1, "a", "1"}, {3, "b", "[1, 2]"}, {4, "c", "3"}, {5, "d", "4"}}
	rival := readOutputs("EXPECTED 1: Unchanged.\nEXPECTED 3: [1,  2]\nEXPECTED 4: 7\nEXPECTED 9: 0", first)
	if score := adversarialScore(first, rival); len(rival) != 3 || score != 0.25 {
		t.Errorf("%v scores %v", rival, score)
	}
	if !Defaults.adversarial(2.0/6) || Defaults.adversarial(0.3) || Defaults.kept(10) != 7 || Defaults.kept(1) != 1 {
		t.Error("the threshold is not 1/K, or the share kept not 70%")
	}
}

func TestOnlyTheTestThatIsBlamedIsDiscarded(t *testing.T) {
	// In each, the second test is what lies between the bars, and BAD is blamed.
	for path, marked := range map[string]string{
		"a_test.py":   "def test_intent_1():\n    pass\n|@mark\ndef test_intent_2():\n    BAD\n|def test_intent_3():\n    pass\n",
		"b_test.py":   "class T(TestCase):\n    def test_intent_1(self):\n        pass\n|    def test_intent_2(self):\n        BAD\n|",
		"c_test.py":   "def check():\n    # intent 1\n    assert 1\n|    # intent 2\n    assert BAD\n|check()\n",
		"a_test.go":   "package a\nfunc TestIntent1(t *T) {}\n|func TestIntent2(t *T) {\n\tBAD()\n}\n|",
		"ATest.java":  "class Darn_a_intent_Test {\n  @Test void intent1() {}\n|  @Test\n  void intent2() {\n    BAD();\n  }\n|}\n",
		"a.test.js":   "describe('a', () => {\n  it('intent 1', () => {})\n|  it('intent 2', () => {\n    BAD()\n  })\n|})\n",
		"a_spec.rb":   "RSpec.describe 'a' do\n  it 'intent 1' do\n  end\n|  it 'intent 2' do\n    BAD\n  end\n|end\n",
		"ATest.php":   "<?php\nclass ATest {\n  function testIntent1() {}\n|  function testIntent2() {\n    BAD();\n  }\n|}\n",
		"harness.c":   "int main(void) {\n  // intent 1\n  assert(1);\n|  // intent 2\n  assert(BAD);\n|}\n",
		"harness.cpp": "int main() {\n  // intent 1\n  assert(1);\n|  /* intent 2 */\n  assert(BAD);\n|  return 0;\n}\n",
	} {
		parts := strings.Split(marked, "|")
		code := strings.Join(parts, "")
		r := &run{problem: &strategy.Problem{Subject: &project.Subject{}}, form: form{Kind: asFile, Path: path}}
		line := source.NewFile(path, code).Line(strings.Index(code, "BAD"))
		if got := r.withoutBlamed(code, fmt.Sprintf("%s:%d: unknown name", path, line)); got != parts[0]+parts[2] {
			t.Errorf("%s is left as\n%s", path, got)
		}
		if got := r.withoutBlamed(code, "other.c:2: unknown name"); got != "" {
			t.Errorf("%s: a flaw elsewhere leaves\n%s", path, got)
		}
	}
}
