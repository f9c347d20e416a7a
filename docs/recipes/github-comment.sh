#!/usr/bin/env bash
# Keeps one comment on a GitHub pull request up to date with a report.
# usage: github-comment.sh REPORT.md, with GH_TOKEN and PULL_REQUEST (its number) set
set -euo pipefail

mark="<!-- azforensics: $GITHUB_WORKFLOW -->"
# A run that wrote no report must not leave an earlier pass standing.
report=$(cat "$1" 2>/dev/null || echo "**The pre-flight check did not finish.** See the run's log.")
echo "$report" >>"$GITHUB_STEP_SUMMARY"

issues="repos/$GITHUB_REPOSITORY/issues"
earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" |
  jq -rs --arg mark "$mark" 'add | map(select(.user.type == "Bot" and (.body | startswith($mark)))) | .[0].id // empty')
method=POST target="$issues/$PULL_REQUEST/comments"
if [ -n "$earlier" ]; then
  method=PATCH target="$issues/comments/$earlier"
fi
printf '%s\n%s\n' "$mark" "$report" | gh api --silent --method "$method" "$target" --field body=@-
