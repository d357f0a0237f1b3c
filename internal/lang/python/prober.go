package python

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/source"
)

const probeLoop = `with open(log, "r+b", buffering=0) as out:
    for call in calls[out.read().count(b"\n"):]:
        out.write(b"?")
        try:
            value = call()
            if hasattr(value, "__next__"):
                value = list(value)
            answer = "=" + repr(value)
        except Exception as error:
            if type(error).__name__ == "OutOfTime":
                raise
            answer = "!" + type(error).__name__
        out.write(answer.replace("\n", " ").encode(errors="replace") + b"\n")
`

func probeStatement(_ *source.File, log string, calls []string) (string, []source.Edit) {
	return fmt.Sprintf(`exec(%q, {"log": %q, "calls": [lambda: %s]});`, probeLoop, log, strings.Join(calls, ", lambda: ")), nil
}
