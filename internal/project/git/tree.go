package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Tree returns the content of each regular file under dir at a revision.
func Tree(ctx context.Context, dir, revision string) (map[string]string, error) {
	listing, err := Output(ctx, dir, "ls-tree", "-r", "-z", "--end-of-options", revision)
	if err != nil {
		return nil, err
	}
	var names []string
	var ids strings.Builder
	for _, entry := range splitNames(listing) {
		// Links and submodules have other modes.
		if meta, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(meta, "100") {
			names = append(names, name)
			ids.WriteString(meta[strings.LastIndexByte(meta, ' ')+1:] + "\n")
		}
	}
	rest, err := output(ctx, dir, ids.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	files := make(map[string]string, len(names))
	for _, name := range names {
		header, body, _ := strings.Cut(rest, "\n")
		size, err := strconv.Atoi(header)
		if err != nil || size >= len(body) {
			return nil, fmt.Errorf("the repository lacks the content of %s", name)
		}
		files[name], rest = body[:size], body[size+1:]
	}
	return files, nil
}
