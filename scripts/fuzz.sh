#!/usr/bin/env bash
# Runs every fuzz target in turn, or those whose "folder name" matches PATTERN.
# Go keeps what it finds in the package's testdata/fuzz, where go test runs it again.
# Usage: scripts/fuzz.sh DURATION [PATTERN]     (such as 3m, or 5000x)
set -euo pipefail
duration=${1:?usage: scripts/fuzz.sh DURATION [PATTERN]}
cd "$(dirname "$0")/.."

targets=$(grep -rEo --include='*_test.go' '^func Fuzz\w+' internal | sed -E 's|/[^/]*:func | |' | sort | grep -E -- "${2:-}") || {
  echo "no fuzz target matches ${2:-}" >&2
  exit 2
}
status=0
while read -r folder name; do
  echo "== $folder $name"
  # By default Go may spend a minute on shrinking each interesting input.
  go test -run '^$' -fuzz "^$name\$" -fuzztime "$duration" -fuzzminimizetime 1s "./$folder" </dev/null || status=1
done <<<"$targets"
exit "$status"
