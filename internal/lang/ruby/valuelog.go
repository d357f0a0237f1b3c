package ruby

import "github.com/darn/darn/internal/lang"

// ValueLog implements lang.ValueLogger.
func (Language) ValueLog() lang.ValueLog {
	return lang.ValueLog{Statement: `::File.write("` + lang.ValueLogPath + `", ` +
		`"$N:" + (begin; ($X).inspect; rescue ::StandardError => darn_error; "raises " + darn_error.inspect; end)[0, 300] + "\x1e", mode: "ab");`}
}
