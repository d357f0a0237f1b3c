package ruby

import (
	"fmt"
	"strings"

	"github.com/darn/darn/internal/source"
)

const probeLoop = `::File.open(%q, "a+b") { |darn_log| darn_log.sync = true;
[-> { %s }].drop(darn_log.read.count("\n")).each { |darn_call| darn_log.write("?");
darn_answer = begin; "=" + darn_call.call.inspect; rescue ::StandardError, ::SystemStackError => darn_error; "!" + darn_error.class.to_s; end;
darn_log.write(darn_answer.b.tr("\n", " ") + "\n") } };`

func probeStatement(_ *source.File, log string, calls []string) (string, []source.Edit) {
	return fmt.Sprintf(strings.ReplaceAll(probeLoop, "\n", " "), log, strings.Join(calls, " }, -> { ")), nil
}
