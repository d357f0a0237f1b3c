package tidy

import "testing"

func TestATagInFencedCodeEndsNoReasoning(t *testing.T) {
	for _, reasoning := range []string{
		"",
		"<think>Hm.</think>",
		"<think>\n```python\ndraft\n```\n</think>",
		"<think>\n```python\nabandoned\n</think>",
		"Perhaps\n```python\ndraft\n```\n</think>",
		"Perhaps\n```python\nabandoned</think>",
	} {
		for _, answer := range []string{
			"\n```python\nstrip(\"<think>x</think>\")\n```\n",
			"\n```\nstrip(\"<think>x</think>\")\n```\nUse it so:\n```python\nmain()\n```\n",
			"\n```python\nTAG = \"</think>\"\n```\n",
			"\n```python\ncut(",
			"\nreturn 1\n",
		} {
			if got := withoutReasoning(reasoning + answer); got != answer {
				t.Errorf("%q gives %q", reasoning+answer, got)
			}
		}
	}
}
