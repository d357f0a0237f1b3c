package lang

// A ValueLog is code that appends records to the file at ValueLogPath. A record
// is a number, a colon, a value as the language prints it, and the byte 0x1e.
type ValueLog struct {
	// Prelude follows the file's imports. It may be empty.
	Prelude string
	// Statement logs the expression $X under the number $N, in about 300 bytes at
	// most. It may stand directly before any statement, even on the same line.
	Statement string
}

// ValueLogPath stands for the log's path until there is a view to hold it.
const ValueLogPath = "@DARN_VALUE_LOG@"
