package php

import (
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/streamtest"
)

func FuzzTeamCity(f *testing.F) {
	streamtest.Fuzz(f, streamtest.Reader{
		Read: func(output string) []lang.Result {
			reader := teamCity{session: streamtest.Session(), root: "/p/", files: map[string]string{}, reached: func(string, string) {}}
			streamtest.Feed(output, reader.read)
			return reader.session.Results
		},
		PassMarks: []string{"##teamcity[testFinished"},
		Sample: `##teamcity[testSuiteStarted name='T']
##teamcity[testStarted name='a' locationHint='php_qn:///p/T.php::\T::a']
##teamcity[testFinished name='a' duration='1']
##teamcity[testStarted name='b']
##teamcity[testFailed name='b' message='Failed asserting that 1 is identical to 2.' details='|n/p/T.php:9']
##teamcity[testFinished name='b' duration='2']
`,
	})
}
