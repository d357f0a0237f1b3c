package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func (m *mounter) layerThrowaway(folder string) error {
	if info, err := os.Stat(m.pins[folder]); err != nil || !info.IsDir() {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	// Where no overlay is possible the folder stays read-only, which will not do for /tmp.
	if err := m.layer(m.pins[folder], folder); folder == "/tmp" {
		return err
	}
	return nil
}

func (m *mounter) layerProject(root string) error {
	if err := os.MkdirAll(root, 0o755); err != nil {
		return err
	}
	if m.plan.Shallow {
		return m.layerShallow(root)
	}
	if len(m.plan.Foreign) == 0 && m.layer(m.pins[root], root) == nil {
		return nil
	}
	private := m.newName()
	if err := (&copier{skip: m.hiddenUnder(m.pins[root])}).tree(context.Background(), m.pins[root], private); err != nil {
		return err
	}
	return bind(private, root)
}

// layerShallow never copies a whole folder, only the small files that the
// overlay would not let darn patch.
func (m *mounter) layerShallow(root string) error {
	lower := m.pins[root]
	if err := m.layer(lower, root); err != nil {
		return err
	}
	entries, err := os.ReadDir(lower)
	rebuilt := m.hasMountsBelow(root)
	for _, entry := range entries {
		if from := lower + "/" + entry.Name(); (rebuilt || slices.Contains(m.plan.Foreign, entry.Name())) && isSmallFile(entry) {
			if private := m.newName(); copyFile(from, private) == nil {
				_ = bind(private, filepath.Join(root, entry.Name())) // The file may have gone since.
			}
		}
	}
	return err
}

// mustBeWritable reports whether a read-only path would spoil the project's tests.
func (m *mounter) mustBeWritable(path string) bool {
	return !m.plan.Shallow && contains(m.plan.Root, path)
}

func (m *mounter) hasMountsBelow(folder string) bool {
	return slices.ContainsFunc(m.mountPoints, func(point string) bool { return point != folder && contains(folder, point) })
}

func (m *mounter) hiddenUnder(pinnedRoot string) []string {
	var hidden []string
	for _, path := range m.plan.Hidden {
		hidden = append(hidden, relocate(path, m.plan.Root, pinnedRoot))
	}
	return hidden
}

// foreignEntries names what an overlay in a user namespace cannot change at a
// folder's top level: the files of another user or group. It must run outside
// the namespace, inside which any such owner shows as "nobody", as the user may too.
func foreignEntries(folder string) []string {
	if os.Geteuid() == 0 {
		return nil
	}
	names := []string{"."}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return slices.DeleteFunc(names, func(name string) bool {
		var stat unix.Stat_t
		return unix.Lstat(folder+"/"+name, &stat) != nil || int(stat.Uid) == os.Geteuid() && int(stat.Gid) == os.Getegid()
	})
}

// layer shows the host's folder lower at target, with writes going to the store.
func (m *mounter) layer(lower, target string) error {
	info, err := os.Stat(lower)
	if err != nil {
		return err
	}
	if m.hasMountsBelow(target) {
		return m.layerEntries(lower, target, info.Mode())
	}
	upper, work := m.newName(), m.newName()
	if err := errors.Join(makeFolder(upper, info.Mode()), makeFolder(work, 0o700)); err != nil {
		return err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && os.Geteuid() == 0 {
		_ = os.Chown(upper, int(owner.Uid), int(owner.Gid))
	}
	// The first lets folders be renamed, but only the second works in a user namespace.
	for _, option := range []string{"redirect_dir=on", "userxattr"} {
		options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,index=off,%s", lower, upper, work, option)
		if err = mount("overlay", target, "overlay", unix.MS_NOSUID|unix.MS_NODEV, options); err == nil {
			break
		}
	}
	return err
}

// layerEntries rebuilds a folder that has mounts below it, which one overlay would leave out.
func (m *mounter) layerEntries(lower, target string, mode fs.FileMode) error {
	entries, err := os.ReadDir(lower)
	if err != nil {
		return err
	}
	if err := m.coverWithEmpty(target, mode); err != nil {
		return err
	}
	for _, entry := range entries {
		err := m.layerEntry(entry, lower+"/"+entry.Name(), filepath.Join(target, entry.Name()))
		if err != nil && m.mustBeWritable(target) {
			return err
		}
	}
	return nil
}

func (m *mounter) layerEntry(entry fs.DirEntry, from, to string) error {
	switch {
	case entry.IsDir():
		pinned, err := m.pin(from)
		if err != nil {
			return err
		}
		if err := os.Mkdir(to, 0o755); err != nil {
			return err
		}
		if err = m.layer(pinned, to); err != nil && !m.mustBeWritable(to) {
			return bind(pinned, to)
		}
		return err
	case entry.Type().IsRegular() && !m.mustBeWritable(to):
		return bindFile(from, to)
	}
	return (&copier{}).entry(context.Background(), entry, from, to)
}

func mountPoints() ([]string, error) {
	table, err := os.ReadFile("/proc/self/mountinfo")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	var points []string
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, " "); len(fields) > 4 {
			points = append(points, unescape.Replace(fields[4]))
		}
	}
	return points, err
}

// cloneFile has nothing to add on Linux, where io.Copy shares blocks if the file system can.
func cloneFile(_, _ string) bool { return false }
