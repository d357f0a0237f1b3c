package atomicfile

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// An Identity is what a file has besides its names and its content.
type Identity struct {
	Mode fs.FileMode `json:"mode,omitempty"`
	// Owner holds the ids of the user and the group, or nothing.
	Owner []int `json:"owner,omitempty"`
	// Attributes are the extended ones. On Linux, access control lists are among them.
	Attributes map[string][]byte `json:"attributes,omitempty"`
}

// IdentityOf returns the identity of the file at path.
func IdentityOf(path string) (Identity, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Identity{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	identity := Identity{Mode: info.Mode(), Owner: []int{int(stat.Uid), int(stat.Gid)}}
	names := sized(func(into []byte) (int, error) { return unix.Listxattr(path, into) })
	for name := range strings.FieldsFuncSeq(string(names), func(r rune) bool { return r == 0 }) {
		if identity.Attributes == nil {
			identity.Attributes = map[string][]byte{}
		}
		identity.Attributes[name] = sized(func(into []byte) (int, error) { return unix.Getxattr(path, name, into) })
	}
	return identity, nil
}

// sized asks for the size and then the data. A file system without attributes gives none.
func sized(read func(into []byte) (int, error)) []byte {
	size, _ := read(nil)
	if size <= 0 {
		return nil
	}
	data := make([]byte, size)
	size, _ = read(data)
	return data[:max(size, 0)]
}

// giveTo does as much as the user may. The mode comes last, since the rest can clear its bits.
func (i Identity) giveTo(path string) {
	if len(i.Owner) == 2 {
		_ = os.Chown(path, i.Owner[0], i.Owner[1])
	}
	for name, value := range i.Attributes {
		_ = unix.Setxattr(path, name, value, 0)
	}
	_ = os.Chmod(path, i.Mode)
}

func (i Identity) isOf(path string) bool {
	other, err := IdentityOf(path)
	return err == nil && i.Mode == other.Mode && slices.Equal(i.Owner, other.Owner) && maps.EqualFunc(i.Attributes, other.Attributes, bytes.Equal)
}

// Links counts the names of the file at path, and is 0 if there is none.
func Links(path string) int {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return int(info.Sys().(*syscall.Stat_t).Nlink)
}
