# Stops a pull request whose Terraform plans would lose something.
# In Azure Repos, add it to the branch's build validation policy, and let the build service contribute to pull requests.
trigger: none
pr: [main]
pool: {vmImage: ubuntu-latest}
variables:
  # AZFORENSICS_GIT_URL, ARM_CLIENT_ID, ARM_TENANT_ID, ARM_SUBSCRIPTION_ID and the secret ARM_CLIENT_SECRET
  - group: azure
  # The folders of the root modules, with spaces between them.
  - {name: ROOTS, value: .}
steps:
  # Install Terraform here, as your other pipelines do.
  - task: GoTool@0
    inputs: {version: "1.26.0"}
  - bash: |
      set -euo pipefail
      git clone --depth 1 "$AZFORENSICS_GIT_URL" "$AGENT_TEMPDIRECTORY/azforensics"
      GOBIN="$AGENT_TEMPDIRECTORY/bin" go install -C "$AGENT_TEMPDIRECTORY/azforensics" ./cmd/azforensics
      echo "##vso[task.prependpath]$AGENT_TEMPDIRECTORY/bin"
    displayName: Install azforensics
  - bash: |
      set -euo pipefail
      for root in $ROOTS; do
        terraform -chdir="$root" init -input=false
        terraform -chdir="$root" plan -input=false -out=tfplan
        terraform -chdir="$root" show -json tfplan > "$root/plan.json"
      done
    displayName: Plan
    env: {ARM_CLIENT_SECRET: $(ARM_CLIENT_SECRET)}
  - bash: |
      set -euo pipefail
      mkdir -p reports
      [ -f allow.json ] || echo '{"version": 2, "accepted": []}' > allow.json
      plans=()
      for root in $ROOTS; do plans+=("$root/plan.json"); done
      azforensics preflight "${plans[@]}" --protect data --allow-list allow.json --output reports/preflight.md --output reports/preflight.sarif
    displayName: Pre-flight
  - bash: |
      echo "##vso[task.uploadsummary]$PWD/reports/preflight.md"
    displayName: Show the result
    condition: always()
  - bash: bash "$AGENT_TEMPDIRECTORY/azforensics/docs/recipes/azure-comment.sh" reports/preflight.md
    displayName: Comment
    condition: and(succeededOrFailed(), eq(variables['Build.Reason'], 'PullRequest'))
    env: {SYSTEM_ACCESSTOKEN: $(System.AccessToken)}
  - task: PublishBuildArtifacts@1
    condition: always()
    inputs: {pathToPublish: reports, artifactName: CodeAnalysisLogs}
