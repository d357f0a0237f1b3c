package watch

import (
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// A save is a burst of writes and renames. It is over after quiet, or after
	// longestBurst if something, such as a log, never stops.
	quiet        = 100 * time.Millisecond
	longestBurst = time.Second
	// leastPoll is the shortest wait for a look that no event asked for.
	leastPoll = 2 * time.Second
)

// An alarm rings when files may have changed; only a scan says whether they
// have. It also rings now and then for no reason, which covers network mounts,
// new folders and a kernel that is out of watches.
type alarm struct {
	rings   chan struct{}
	watcher *fsnotify.Watcher
	poll    *time.Timer
}

func newAlarm() *alarm {
	a := &alarm{rings: make(chan struct{}, 1)}
	a.poll = time.AfterFunc(leastPoll, a.ring)
	if watcher, err := fsnotify.NewWatcher(); err == nil {
		a.watcher = watcher
		go a.listen()
	}
	return a
}

func (a *alarm) ring() {
	select {
	case a.rings <- struct{}{}:
	default:
	}
}

func (a *alarm) listen() {
	var burstEnds time.Time
	settle := time.AfterFunc(time.Hour, a.ring)
	defer settle.Stop()
	for open := true; open; {
		select {
		case _, open = <-a.watcher.Events:
		case _, open = <-a.watcher.Errors:
		}
		if !settle.Stop() || time.Now().After(burstEnds) {
			burstEnds = time.Now().Add(longestBurst)
		}
		// No look falls in the middle of a save.
		a.poll.Reset(leastPoll)
		settle.Reset(min(quiet, time.Until(burstEnds)))
	}
}

// cover watches the folders of some files, not the files: an editor that saves
// by renaming leaves a new file under the old name. A scan took as long as cost.
func (a *alarm) cover(files snapshot, cost time.Duration) {
	const idleShare = 50
	a.poll.Reset(max(leastPoll, idleShare*cost))
	if a.watcher == nil {
		return
	}
	watched := map[string]bool{}
	for _, folder := range a.watcher.WatchList() {
		watched[folder] = true
	}
	for path := range files {
		if folder := filepath.Dir(path); !watched[folder] {
			watched[folder] = true
			_ = a.watcher.Add(folder)
		}
	}
}

func (a *alarm) close() {
	if a.watcher != nil {
		_ = a.watcher.Close()
	}
	a.poll.Stop()
}
