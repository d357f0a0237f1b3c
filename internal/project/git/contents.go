package git

import (
	"context"
	"strconv"
	"strings"
)

// Contents returns the text of blobs by id, less those that the repository lacks.
func Contents(ctx context.Context, dir string, ids []string) map[string]string {
	texts := make(map[string]string, len(ids))
	if len(ids) == 0 {
		return texts
	}
	rest, _ := output(ctx, dir, strings.Join(ids, "\n")+"\n", "cat-file", "--batch=%(objectsize)")
	for _, id := range ids {
		var header string
		header, rest, _ = strings.Cut(rest, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(rest) {
			texts[id], rest = rest[:size], rest[size+1:]
		}
	}
	return texts
}
