package watch

import (
	"regexp"
	"strings"
)

// Compared returns the groups named "expected" and "actual" of the first
// pattern that matches a failure's message.
func Compared(message string, patterns []*regexp.Regexp) (expected, actual string) {
	for _, pattern := range patterns {
		if match := pattern.FindStringSubmatch(message); match != nil {
			return strings.TrimSpace(match[pattern.SubexpIndex("expected")]), strings.TrimSpace(match[pattern.SubexpIndex("actual")])
		}
	}
	return "", ""
}
