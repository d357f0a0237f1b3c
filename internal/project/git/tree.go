package git

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// Tree returns the content of each regular file under dir at a revision.
func Tree(ctx context.Context, dir, revision string) (map[string]string, error) {
	listing, err := Output(ctx, dir, "ls-tree", "-r", "-z", "--end-of-options", revision)
	if err != nil {
		return nil, err
	}
	var names, ids []string
	for _, entry := range splitNames(listing) {
		// Links and submodules have other modes.
		if meta, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(meta, "100") {
			names, ids = append(names, name), append(ids, meta[strings.LastIndexByte(meta, ' ')+1:])
		}
	}
	texts, files := Contents(ctx, dir, ids), make(map[string]string, len(names))
	for i, name := range names {
		text, found := texts[ids[i]]
		if !found {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("the repository lacks the content of %s", name))
		}
		files[name] = text
	}
	return files, nil
}
