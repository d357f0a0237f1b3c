package golang

import (
	"cmp"
	"context"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/darn/darn/internal/lang/golang/buildcache"
	"github.com/darn/darn/internal/sandbox"
)

// A buildCache is where a project's builds go: into darn's cache, which all views
// and later runs share, on top of the user's.
type buildCache struct {
	mu    sync.Mutex
	known bool
	// users lists the user's caches. It is nil where go cannot use two at once.
	users []string
}

// cacheVariables returns the variables that choose the cache. What a disposable
// build makes is of no use to another view, and stays in this one.
func (r *goTest) cacheVariables(ctx context.Context, view *sandbox.View, disposable bool) ([]string, error) {
	shared, err := view.Cache("go-build")
	if err != nil {
		return nil, err
	}
	users, err := r.cache.findUsers(ctx, view, shared)
	if err != nil {
		return nil, err
	}
	if users == nil {
		settings, err := r.tools.load(ctx, view)
		if err != nil || settings.userCache {
			return nil, err
		}
		return []string{"GOCACHE=" + shared}, nil
	}
	if disposable {
		shared, users = path.Join(view.Scratch(), "go-build"), append(slices.Clone(users), shared)
	}
	variable, err := buildcache.Variable(shared, users...)
	return []string{variable}, err
}

func (c *buildCache) findUsers(ctx context.Context, view *sandbox.View, shared string) ([]string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known {
		return c.users, nil
	}
	exit, err := goCommand(ctx, view, view.Scratch(), nil, "env", "GOVERSION", "GOCACHE")
	if err != nil {
		return nil, err
	}
	release, user, _ := strings.Cut(strings.TrimSpace(exit.Stdout), "\n")
	if host, err := os.UserCacheDir(); err == nil && user == shared {
		// A copy's commands are kept out of the user's cache, which is safe to read.
		user = cmp.Or(os.Getenv("GOCACHE"), filepath.Join(host, "go-build"))
	}
	if variable, err := buildcache.Variable(shared, user); err == nil && version.Compare(release, "go1.24") >= 0 {
		// The view may hide darn's own program.
		if exit, err = goCommand(ctx, view, view.Scratch(), []string{variable}, "list", "-f", "{{.Stale}}", "unicode/utf8"); err != nil {
			return nil, err
		} else if exit.OK() {
			c.users = []string{user}
		}
	}
	c.known = true
	return c.users, nil
}
