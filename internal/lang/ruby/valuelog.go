package ruby

import "github.com/darn/darn/internal/lang"

var valueLog = lang.ValueLog{Statement: `::File.write("` + lang.ValueLogPath + `", ` +
	`"$N:" + (begin; ($X).inspect; rescue ::StandardError => darn_error; "raises " + darn_error.inspect; end)[0, 300] + "\x1e", mode: "ab");`}
