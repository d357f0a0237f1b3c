#!/bin/sh
# Usage: serve.sh FOLDER COMMAND...
# PHP cannot move a descriptor, so the shell does it: darn's pipes go to 3 and 4,
# and the standard streams, which candidates inherit, to files in FOLDER.
set -e
folder=$1
shift
rm -f "$folder/stdout" "$folder/stderr"
mkfifo "$folder/stdout" "$folder/stderr"
: >"$folder/stdin"
exec "$@" 3<&0 4>&1 <"$folder/stdin" 1<>"$folder/stdout" 2<>"$folder/stderr"
