# shellcheck shell=sh
# Given to go test -exec: keeps a test binary, with the folder, PATH and
# arguments that it was to run with, in a new folder under $DARN_KEEP.
set -e
slot=$(mktemp -d "$DARN_KEEP/XXXXXX")
binary=$slot/${1##*/}
ln "$1" "$binary" 2>/dev/null || cp "$1" "$binary"
shift
printf '%s\0' "$(pwd -P)" "$PATH" "$binary" "$@" >"$slot/command"
