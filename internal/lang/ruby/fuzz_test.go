package ruby

import (
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/streamtest"
)

func FuzzEvents(f *testing.F) {
	streamtest.Fuzz(f, streamtest.Reader{
		Read: func(output string) []lang.Result {
			reader := eventReader{session: streamtest.Session(), files: map[string]string{}, covered: map[string]lang.Coverage{}}
			streamtest.Feed(output, reader.read)
			return reader.session.Results
		},
		PassMarks: []string{"\x16darn end "},
		Sample: "\x16darn begin YQ==\n" +
			"\x16darn end YQ== cGFzcw== MW1z dC5yYg== \n" +
			"\x16darn cover YQ== bS5yYg== MSAy\n" +
			"\x16darn end Yg== ZmFpbA== MW1z dC5yYg== RXhwZWN0ZWQ6IDEKICBBY3R1YWw6IDI=\n" +
			"\x16darn broken bm8=\n",
	})
}
