package bench

import (
	"testing"

	"github.com/darn/darn/internal/rate"
)

func TestADoubtMustNameTheStaleTest(t *testing.T) {
	failing, changed := []string{"test_a.py::test_fee[1]", "TestFee/zero"}, []string{"test_a.py"}
	for name, want := range map[string]bool{
		"test_a.py::test_fee[1]": true, "test_a.py::test_fee": true, "TestFee": true, "test_a.py:12": true, "test_a.py": true,
		"test_a.py::test_other": false, "TestF": false, "test_b.py:12": false, "": false,
	} {
		if got := namesStaleTest([]rate.Doubt{{Tests: []string{name}}}, failing, changed); got != want {
			t.Errorf("%q: got %t", name, got)
		}
	}
}
