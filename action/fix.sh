#!/usr/bin/env bash
# Runs darn fix for the GitHub Action, and writes every report. It fails only if
# there is no result, so that the comment can still be made.
set -euo pipefail

darn=$INPUT_BINARY
if [ -z "$darn" ]; then
  darn=$RUNNER_TEMP/darn
  # Go fetches the version that darn needs, so the project's own stays on PATH.
  GOTOOLCHAIN=auto GOFLAGS='' GOWORK=off CGO_ENABLED=1 go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$darn" ./cmd/darn
fi

reports=$(mktemp -d "$RUNNER_TEMP/darn-XXXXXX")
args=(--html "$reports/darn.html")
for export in diff=patch json=json markdown=md sarif=sarif junit=xml; do
  args+=(--export "${export%=*}=$reports/darn.${export#*=}")
done
[ -z "$INPUT_TEST" ] || args+=("--test=$INPUT_TEST")
while IFS=$' \t\r' read -r arg; do
  [ -z "$arg" ] || args+=("$arg")
done <<<"$INPUT_ARGS"

# What the tests print must not be taken for a command to the runner.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
"$darn" fix "${args[@]}" -- "$INPUT_PATH" 2>&1 || true
echo "::$resume::"

cat "$reports/darn.md" >>"$GITHUB_STEP_SUMMARY"
{
  echo "status=$(sed -n 's/^  "status": "\([a-z]*\)",$/\1/p' "$reports/darn.json")"
  echo "reports=$reports"
} >>"$GITHUB_OUTPUT"
