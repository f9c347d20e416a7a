#!/usr/bin/env bash
# Keeps one comment on an Azure Repos pull request up to date with a report.
# usage: azure-comment.sh REPORT.md, with SYSTEM_ACCESSTOKEN set
set -euo pipefail

mark="<!-- azforensics: $BUILD_DEFINITIONNAME -->"
# A run that wrote no report must not leave an earlier pass standing.
report=$(cat "$1" 2>/dev/null || echo "**The pre-flight check did not finish.** See the run's log.")

threads="$SYSTEM_COLLECTIONURI$SYSTEM_TEAMPROJECTID/_apis/git/repositories/$BUILD_REPOSITORY_ID/pullRequests/$SYSTEM_PULLREQUEST_PULLREQUESTID/threads"
request() { curl --silent --show-error --fail --oauth2-bearer "$SYSTEM_ACCESSTOKEN" --header 'Content-Type: application/json' "$@"; }
earlier=$(request "$threads?api-version=7.1" |
  jq -r --arg mark "$mark" '.value | map(select(.comments[0].content // "" | startswith($mark))) | .[0].id // empty')
comment=$(printf '%s\n%s\n' "$mark" "$report" | jq -Rs '{content: .}')
if [ -n "$earlier" ]; then
  request --request PATCH --data @- "$threads/$earlier/comments/1?api-version=7.1" <<<"$comment" >/dev/null
else
  # The check decides whether to merge, so the thread is closed and blocks nothing itself.
  jq '{comments: [.], status: "closed"}' <<<"$comment" | request --request POST --data @- "$threads?api-version=7.1" >/dev/null
fi
