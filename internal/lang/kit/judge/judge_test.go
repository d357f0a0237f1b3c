package judge

import (
	"testing"

	"pgregory.net/rapid"
)

func TestMatch(t *testing.T) {
	j, _ := New("")
	for _, c := range []struct {
		expected, actual string
		want             bool
	}{
		{"1 2\n", "  1\t2 \r\n\n", true},
		{"1\n2", "1 \r\n2", true},
		{"1\n2", "1 2", false},
		{"1\n2", "1\n\n2", false},
		{"1 2", "1", false},
		{"1", "1 2", false},
		{"0.3", "0.3001", true},
		{"0.3", "0.30011", false},
		{"10", "010", true},
		{"-0.0", "0", true},
		{"1.5kg", "1.50001 kg", true},
		{"x1.5", "x1.50", false},
		{"9007199254740993", "9007199254740992", false},
		{"Yes", "YES", false},
		{"", " \n", true},
		{"", "0", false},
		{"0", "", false},
	} {
		if got := j.Match(c.expected, c.actual); got != c.want {
			t.Errorf("Match(%q, %q) = %v", c.expected, c.actual, got)
		}
	}
}

func TestTolerance(t *testing.T) {
	if j, err := New("1e-2"); err != nil || !j.Match("1", "1.01") || j.Match("1", "1.011") {
		t.Errorf("a tolerance of 1e-2 is not honoured (%v)", err)
	}
	if _, err := New("loose"); err == nil {
		t.Error("a word was taken as a tolerance")
	}
}

func TestDoomed(t *testing.T) {
	j, _ := New("")
	if !j.Doomed("1\n2\n3\n", "1\n5\n") || !j.Doomed("1", "1 1 ") {
		t.Error("wrong output was not seen to be doomed")
	}
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[01a. \n-]{1,6}`)
		expected := text.Draw(t, "expected")
		actual := expected + rapid.SampledFrom([]string{"", "0", ".0", "\n\n", " a"}).Draw(t, "tail")
		cut := rapid.IntRange(0, len(actual)).Draw(t, "cut")
		if j.Match(expected, actual) && j.Doomed(expected, actual[:cut]) {
			t.Fatalf("a start of matching output %q is doomed", actual)
		}
	})
}
