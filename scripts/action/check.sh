#!/usr/bin/env bash
# Checks what a GitHub event brings. Prints annotations, and writes every finding to the job's summary,
# because GitHub keeps only ten annotations of a level for each step.
set -euo pipefail
repo=${INPUT_PATH:-.}
git() { command git -C "$repo" "$@"; }
is_ancestor() { git merge-base --is-ancestor "$1" HEAD 2> /dev/null; }

# If this fails, clonefate says what is missing and how to get it.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  git fetch --quiet --force --unshallow --tags origin '+refs/heads/*:refs/remotes/origin/*' || true
fi

# Without a base, clonefate compares with the previous release.
rev=HEAD base=
main=refs/remotes/origin/${DEFAULT_BRANCH:-HEAD}
case $GITHUB_EVENT_NAME:$GITHUB_REF in
  pull_request:* | pull_request_target:*)
    if ! is_ancestor "$PULL_REQUEST_HEAD"; then
      echo "::error::The checkout does not hold the pull request's commits, so there is nothing to check."
      exit 2
    fi
    base=refs/remotes/origin/$GITHUB_BASE_REF
    ;;
  merge_group:*) base=$MERGE_GROUP_BASE ;;
  *:refs/tags/*) rev=$GITHUB_REF ;;
  "push:refs/heads/${DEFAULT_BRANCH:-}") if is_ancestor "$PUSH_BEFORE"; then base=$PUSH_BEFORE; fi ;;
  push:*)
    # A new or rewritten branch, or one that has just taken in the main line, is checked from where it left that.
    base=$main
    if is_ancestor "$PUSH_BEFORE" && [ "$(git merge-base "$main" "$PUSH_BEFORE")" = "$(git merge-base "$main" HEAD)" ]; then
      base=$PUSH_BEFORE
    fi
    ;;
esac
base=${INPUT_BASE:-$base}

check() { clonefate check "$rev" --repo="$repo" ${base:+"--base=$base"} "$@"; }
check --fail-on never --quiet --format markdown >> "$GITHUB_STEP_SUMMARY"
if [ -n "${INPUT_SARIF_FILE:-}" ]; then
  check --fail-on never --quiet --format sarif --output="$INPUT_SARIF_FILE"
fi
check --fail-on="${INPUT_FAIL_ON:-error}" --format github
