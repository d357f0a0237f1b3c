// Package buildcache is a GOCACHEPROG that writes to one Go build cache and reads
// from several. What a view adds to the user's own cache is thrown away with the
// view; this keeps it for the next, and leaves the user's cache as it is.
package buildcache

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/cache"
)

// programName as the first argument turns any program that links this package into the cache.
const programName = "darn-go-build-cache"

func init() {
	if len(os.Args) < 3 || os.Args[1] != programName {
		return
	}
	if err := serve(os.Stdin, os.Stdout, os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	syscall.Exit(0) // os.Exit would run the hooks of a race or coverage build.
}

// Variable returns the setting of GOCACHEPROG for a cache in the folder own, on top of those below.
func Variable(own string, below ...string) (string, error) {
	self, err := os.Executable()
	return "GOCACHEPROG='" + strings.Join(append([]string{self, programName, own}, below...), "' '") + "'", err
}

// A request and a response are those of cmd/go/internal/cacheprog.
type request struct {
	ID       int64
	Command  string
	ActionID []byte
	BodySize int64
}

type response struct {
	ID            int64
	Err           string   `json:",omitempty"`
	KnownCommands []string `json:",omitempty"`
	Miss          bool     `json:",omitempty"`
	OutputID      []byte   `json:",omitempty"`
	Size          int64    `json:",omitempty"`
	DiskPath      string   `json:",omitempty"`
}

func serve(in io.Reader, out io.Writer, folder string, below []string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	own, err := cache.Open(folder)
	if err != nil {
		return err
	}
	requests, responses := json.NewDecoder(bufio.NewReaderSize(in, 1<<16)), json.NewEncoder(out)
	for reply := (response{KnownCommands: []string{"get", "put", "close"}}); ; {
		var req request
		var body []byte
		err := responses.Encode(reply)
		if err == nil {
			err = requests.Decode(&req)
		}
		if err == nil && req.BodySize > 0 {
			err = requests.Decode(&body)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		var action cache.ActionID
		copy(action[:], req.ActionID)
		switch req.Command {
		case "get":
			reply = get(own, below, action)
		case "put":
			reply = put(own, action, body)
		default:
			reply, _ = response{}, own.Trim() // A cache that is not trimmed still works.
		}
		reply.ID = req.ID
	}
}

func get(own *cache.Cache, below []string, action cache.ActionID) response {
	for _, folder := range below {
		if found, ok := peek(folder, action); ok {
			return found
		}
	}
	file, entry, err := own.GetFile(action)
	return response{Miss: err != nil, OutputID: entry.OutputID[:], Size: entry.Size, DiskPath: file}
}

// peek reads an entry without marking it as used, for which an overlay would copy it.
func peek(folder string, action cache.ActionID) (found response, ok bool) {
	name := func(id []byte, kind string) string {
		return filepath.Join(folder, fmt.Sprintf("%02x", id[0]), fmt.Sprintf("%x-%s", id, kind))
	}
	index, err := os.ReadFile(name(action[:], "a"))
	if err == nil {
		_, err = fmt.Sscanf(string(index), "v1 %x %x %d", new([]byte), &found.OutputID, &found.Size)
	}
	if err != nil {
		return found, false
	}
	found.DiskPath = name(found.OutputID, "d")
	info, err := os.Stat(found.DiskPath)
	return found, err == nil && info.Mode().IsRegular() && info.Size() == found.Size
}

func put(own *cache.Cache, action cache.ActionID, body []byte) response {
	output, _, err := own.Put(action, bytes.NewReader(body))
	if err != nil {
		return response{Err: err.Error()}
	}
	return response{DiskPath: own.OutputFile(output)}
}
