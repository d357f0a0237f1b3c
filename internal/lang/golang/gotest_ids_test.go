package golang

import "testing"

func TestAnIDSplitsIntoItsFolderAndName(t *testing.T) {
	for _, want := range [][2]string{
		{".", "TestAdd"}, {".", "TestAdd/std::vector"}, {"calc", "TestAdd/a::b"},
		{"Examples", "TestAdd"}, {"Examples/calc", "TestAdd/zero"},
	} {
		if dir, name := splitID(testID(want[0], want[1])); [2]string{dir, name} != want {
			t.Errorf("%q comes back as %q and %q", want, dir, name)
		}
	}
}
