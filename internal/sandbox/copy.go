package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/darn/darn/internal/base/advice"
)

const processBurstGap = "a burst of new processes is stopped only at the next check, some milliseconds later"

var copyGaps = []string{
	"tests can read your files outside the project, credentials included, and see your other processes",
	"the size of each file is limited, but not their total",
	processBurstGap,
}

func (s *Sandbox) copyView(ctx context.Context, how scrutiny) (*View, error) {
	folder, err := newTemporaryFolder()
	if err != nil {
		return nil, err
	}
	project := copier{from: s.config.Root, skip: hiddenPaths(s.config), shallow: s.config.Shallow, share: s.share}
	if !s.config.Shallow {
		project.from = surroundingFolder(s.config.Root)
	}
	// The folders keep their names, which some tools take for a package's.
	project.to = filepath.Join(folder.path, "project", cmp.Or(strings.Trim(filepath.Base(project.from), "/"), "root"))
	folders := layout{
		Root:    relocate(s.config.Root, project.from, project.to),
		Scratch: filepath.Join(folder.path, "scratch"),
		Cache:   cmp.Or(s.cache, filepath.Join(folder.path, "cache")),
	}
	for _, path := range []string{filepath.Dir(folders.Root), folders.Scratch, folders.Cache, folder.path + "/home", folder.path + "/tmp"} {
		if err := os.MkdirAll(path, 0o700); err != nil {
			return nil, errors.Join(err, folder.remove())
		}
	}
	// The supervisor comes first, to remove the copy even if darn dies while making it.
	link, err := folder.supervise(ctx, &policy{
		Own: []string{folder.path, folders.Cache}, Granted: s.config.Writable, Original: s.config.Root, Temporary: folder.path + "/tmp",
		Network: s.config.Network, Unconfined: s.config.Unconfined, Trace: how == traced, Layers: s.proof.layers,
	})
	if err != nil {
		return nil, err
	}
	env := s.copyEnvironment(folder.path, folders)
	err = project.tree(ctx, s.config.Root, folders.Root)
	if err == nil && !s.config.Shallow {
		err = errors.Join(project.surroundings(ctx, s.config.Root), redirectPython(env, folder.path, s.config.Root, folders.Root))
	}
	if err != nil {
		err = advice.Wrap(fmt.Errorf("copying the project: %w", err), "Free some space, or set TMPDIR to a folder that has more.")
		return nil, errors.Join(err, link.close())
	}
	return s.newView(link, "", folders, env)
}
