package cmake

import (
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/streamtest"
)

func FuzzCTest(f *testing.F) {
	streamtest.Fuzz(f, streamtest.Reader{
		Read: func(output string) []lang.Result {
			readListing(output, []string{"a.c"})
			s := stream{session: streamtest.Session(), root: "/p/", ids: map[string]string{"1": "first"}}
			streamtest.Feed(output, s.read)
			return s.session.Results
		},
		PassMarks: []string{"Passed", "OK"},
		Sample: "    Start 1: first\n1: Test command: /p/first\n1/2 Test #1: first ....   Passed    0.01 sec\n" +
			"    Start 2: many\n2: [ RUN      ] S.a\n2: [       OK ] S.a (0 ms)\n" +
			"2: [ RUN      ] S.b\n2:   Actual: 1\n2: Expected: 2\n2: [  FAILED  ] S.b (0 ms)\n" +
			"2/2 Test #2: many ....***Failed    0.02 sec\n" +
			"        -:    0:Source:a.c\n        3*:    7:int x;\n",
	})
}

func TestACaseThatNeverEndsIsAnError(t *testing.T) {
	s := stream{session: streamtest.Session(), root: "/p/"}
	streamtest.Feed("Start 1: t\n1: [ RUN ] S.a\n1: [ RUN ] S.b\n1: [ OK ] S.b\n1/1 Test #1: t ***Failed 0.1 sec\n", s.read)
	if result := s.session.Result("t::S.a"); result == nil || result.Outcome != lang.Error {
		t.Errorf("got %+v", s.session.Results)
	}
}

func TestAMissingPatternFailsItsOwnTest(t *testing.T) {
	s := stream{session: streamtest.Session(), root: "/p/"}
	streamtest.Feed("Start 1: a\n1: 3\n1/2 Test #1: a ...***Failed  Required regular expression not found. Regex=[four\n4\n]  0.04 sec\n"+
		"Start 2: b\n2/2 Test #2: b ...   Passed    0.03 sec\n", s.read)
	const message = "Failed  Required regular expression not found. Regex=[four 4 ]\n3\n"
	if got := s.session.Results; len(got) != 2 || got[0].Outcome != lang.Fail || got[0].Message != message || got[1].Outcome != lang.Pass {
		t.Errorf("got %+v", got)
	}
}
