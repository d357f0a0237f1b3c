package intent

import (
	"strings"
	"testing"
)

func FuzzFields(f *testing.F) {
	f.Add("INPUT 1: `f(1)`\nEXPECTED 1: 2\n\n**INPUT 2:**\n```\n3\n4\n```\n- Expected: \"7\"\nORDER: 2, 1\n")
	f.Add("INPUT:\r\n```\r\nEXPECTED: unchanged\r\nDOUBTFUL: none")
	f.Add("EXPECTED: `\nEXPECTED 9999: \"\nORDER: 99999999999999999999")
	f.Fuzz(func(t *testing.T, reply string) {
		const most = 3
		tests, inputs := readTests(reply, most), map[string]bool{}
		for i, test := range tests {
			if i >= most || test.Number != i+1 || inputs[test.Input] || strings.TrimSpace(test.Expected) == "" {
				t.Errorf("test %d of %+v", i, tests)
			}
			inputs[test.Input] = true
		}
		asked := []test{{1, "a", "1"}, {2, "b", "2"}}
		for _, answer := range readOutputs(reply, asked) {
			if question, ok := numbered(asked, answer.Number); !ok || question.Input != answer.Input || strings.TrimSpace(answer.Expected) == "" {
				t.Errorf("%+v answers nothing that was asked", answer)
			}
		}
		if numbers, ok := numbersOf(reply, "ORDER"); !ok && numbers != nil {
			t.Errorf("%v come from a reply that was refused", numbers)
		}
	})
}
