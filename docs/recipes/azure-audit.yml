# Reports each night what was deleted since the last run.
trigger: none
pr: none
schedules:
  - cron: "17 3 * * *"
    branches: {include: [main]}
    always: true
pool: {vmImage: ubuntu-latest}
variables:
  # AZFORENSICS_GIT_URL, ARM_CLIENT_ID, ARM_TENANT_ID, ARM_SUBSCRIPTION_ID and the secret ARM_CLIENT_SECRET
  - group: azure
steps:
  - checkout: none
  - task: GoTool@0
    inputs: {version: "1.26.0"}
  - bash: |
      set -euo pipefail
      git clone --depth 1 "$AZFORENSICS_GIT_URL" "$AGENT_TEMPDIRECTORY/azforensics"
      GOBIN="$AGENT_TEMPDIRECTORY/bin" go install -C "$AGENT_TEMPDIRECTORY/azforensics" ./cmd/azforensics
      echo "##vso[task.prependpath]$AGENT_TEMPDIRECTORY/bin"
    displayName: Install azforensics
  # The Cache task saves nothing when a job fails, and findings fail it. So the state is an artifact.
  - task: DownloadPipelineArtifact@2
    displayName: Fetch the last run's state
    continueOnError: true
    inputs:
      buildType: specific
      project: $(System.TeamProjectId)
      definition: $(System.DefinitionId)
      buildVersionToDownload: latest
      allowPartiallySucceededBuilds: true
      allowFailedBuilds: true
      artifactName: audit-state
      targetPath: audit-state
  - bash: |
      azforensics audit --live --all-subscriptions --state audit-state --job-summary --output audit.html
    displayName: Audit
    env: {ARM_CLIENT_SECRET: $(ARM_CLIENT_SECRET)}
  - publish: audit-state
    artifact: audit-state
    condition: always()
  - publish: audit.html
    artifact: audit
    condition: always()
