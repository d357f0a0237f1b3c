package java

import (
	"bufio"
	"strings"
	"testing"

	"github.com/darn/darn/internal/lang"
	"github.com/darn/darn/internal/lang/kit/streamtest"
	"github.com/darn/darn/internal/lang/kit/wire"
)

func FuzzResults(f *testing.F) {
	streamtest.Fuzz(f, streamtest.Reader{
		Read: func(output string) []lang.Result {
			var all results
			for messages := bufio.NewReader(strings.NewReader(output)); ; {
				message, err := wire.Read(messages)
				if err != nil {
					break
				}
				if len(message) == doneFields {
					all.add(decodeResult(message))
				}
			}
			list := all.report().Results
			nameFiles(list, []string{"p/T.java"})
			return list
		},
		PassMarks: []string{"pass"},
		Sample: "4 5 4 2 0 0 0\ndonep.T#apass12" +
			"4 8 4 1 24 0 0\ndonep.T$In#bfail3expected:<1> but was:<2>" +
			"4 23 5 1 2 0 0\ndonep.U#initializationErrorerror0no",
	})
}
