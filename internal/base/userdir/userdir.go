// Package userdir names the folders that darn keeps for its user. It creates none of them.
package userdir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Cache is the folder for what darn can make again: DARN_CACHE_DIR, else darn
// in the system's cache folder.
func Cache() (string, error) { return locate("DARN_CACHE_DIR", os.UserCacheDir) }

// State is the folder for runs and history: DARN_STATE_DIR, else darn in the
// XDG state folder.
func State() (string, error) { return locate("DARN_STATE_DIR", xdg("XDG_STATE_HOME", ".local/state")) }

// Config is the folder for the user's settings: DARN_CONFIG_DIR, else darn in
// the XDG configuration folder.
func Config() (string, error) { return locate("DARN_CONFIG_DIR", xdg("XDG_CONFIG_HOME", ".config")) }

func locate(override string, parent func() (string, error)) (string, error) {
	if dir := os.Getenv(override); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := parent()
	if err != nil {
		return "", fmt.Errorf("%w; set %s to a folder that darn may use", err, override)
	}
	return filepath.Join(dir, "darn"), nil
}

// xdg follows the XDG specification, which says to ignore a relative path.
func xdg(variable, underHome string) func() (string, error) {
	return func() (string, error) {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return dir, nil
		}
		home, err := os.UserHomeDir()
		return filepath.Join(home, underHome), err
	}
}
