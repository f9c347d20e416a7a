# Stops a pull request whose plan would delete more than it shows.
# In Azure Repos, add it to the branch's build validation policy.
trigger: none
pr: [main]
pool: {vmImage: ubuntu-latest}
variables:
  # AZFORENSICS_GIT_URL, ARM_CLIENT_ID, ARM_TENANT_ID, ARM_SUBSCRIPTION_ID and the secret ARM_CLIENT_SECRET
  - group: azure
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
      terraform init -input=false
      terraform plan -input=false -out=tfplan
      terraform show -json tfplan > plan.json
    displayName: Plan
    env: {ARM_CLIENT_SECRET: $(ARM_CLIENT_SECRET)}
  - bash: |
      set -euo pipefail
      mkdir -p reports
      azforensics preflight plan.json --output reports/preflight.md --output reports/preflight.sarif
    displayName: Pre-flight
  - bash: |
      echo "##vso[task.uploadsummary]$PWD/reports/preflight.md"
    displayName: Show the result
    condition: always()
  - task: PublishBuildArtifacts@1
    condition: always()
    inputs: {pathToPublish: reports, artifactName: CodeAnalysisLogs}
