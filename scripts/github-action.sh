#!/usr/bin/env bash
# The main step of action.yml: verifies the change or merges its shards, and writes the job's summary and outputs.
set -euo pipefail

fail() {
  echo "::error title=Verdict::$1"
  exit 2
}

verdict() {
  node "$GITHUB_ACTION_PATH/dist/server/cli.cjs" "$@"
}

set_output() {
  echo "$1=$2" >>"$GITHUB_OUTPUT"
}

# A misspelled value must not switch a check off.
[[ $VERDICT_ACTION_MUTATE =~ ^(true|false)$ ]] || fail 'The input mutate must be true or false.'
[[ $VERDICT_ACTION_MERGE_SHARDS =~ ^(true|false)$ ]] || fail 'The input merge-shards must be true or false.'

reports=$(mktemp -d "$RUNNER_TEMP/verdict.XXXXXX")
set_output report-dir "$reports"

if [ "$VERDICT_ACTION_MERGE_SHARDS" = true ]; then
  [ -z "$VERDICT_ACTION_SHARD" ] || fail 'Give either shard or merge-shards, and not both.'
  shards="$RUNNER_TEMP/$VERDICT_ACTION_ARTIFACT_NAME-shards"
  [ -d "$shards" ] || fail 'No shard has uploaded a report. This job needs the jobs of the shards, with the same artifact-name.'
  command=(merge "$shards")
else
  git -C "$VERDICT_ACTION_FOLDER" rev-parse --verify --quiet --end-of-options "$VERDICT_ACTION_BASE^{commit}" >/dev/null ||
    fail 'The base is not in this checkout. Give actions/checkout "fetch-depth: 0", or set the input base.'
  command=(verify-diff "$VERDICT_ACTION_FOLDER" "--base=$VERDICT_ACTION_BASE")
  [ -z "$VERDICT_ACTION_TEST_COMMAND" ] || command+=("--test-cmd=$VERDICT_ACTION_TEST_COMMAND")
  [ "$VERDICT_ACTION_MUTATE" = false ] || command+=(--mutate)
fi

status=0
if [ -n "$VERDICT_ACTION_SHARD" ]; then
  verdict "${command[@]}" "--shard=$VERDICT_ACTION_SHARD" --json >"$reports/shard.json" || status=$?
  # 1 is a verdict, which the merge gives.
  [ "$status" -le 1 ] || exit "$status"
  set_output artifact "$VERDICT_ACTION_ARTIFACT_NAME-shard-${VERDICT_ACTION_SHARD%/*}"
  exit 0
fi

verdict "${command[@]}" "--fail-on=$VERDICT_ACTION_FAIL_ON" --format=github --report-dir="$reports" || status=$?
if [ -f "$reports/verdict-report.md" ]; then
  cat "$reports/verdict-report.md" >>"$GITHUB_STEP_SUMMARY"
  set_output verdict "$(node -p 'JSON.parse(fs.readFileSync(0, "utf8")).verdict' <"$reports/verdict-report.json")"
  set_output artifact "$VERDICT_ACTION_ARTIFACT_NAME"
fi
exit "$status"
