# Reports each hour what was deleted since the last run: the shortest way back closes after 8 hours.
# Start the first run by hand, with "Start with no state" ticked.
trigger: none
pr: none
schedules:
  - cron: "17 * * * *"
    branches: {include: [main]}
    always: true
parameters:
  - {name: startAfresh, displayName: Start with no state, type: boolean, default: false}
pool: {vmImage: ubuntu-latest}
variables:
  # AZFORENSICS_GIT_URL, ARM_CLIENT_ID, ARM_TENANT_ID, ARM_SUBSCRIPTION_ID and the secret ARM_CLIENT_SECRET
  - group: azure
steps:
  - checkout: none
  # The Cache task saves nothing when a job fails, and findings fail it. So the state is an artifact.
  # Only a run that published one is tagged, so no failure, of this step or any other, loses it.
  - task: DownloadPipelineArtifact@2
    displayName: Fetch the last state
    condition: eq('${{ parameters.startAfresh }}', 'False')
    inputs:
      buildType: specific
      project: $(System.TeamProjectId)
      definition: $(System.DefinitionId)
      buildVersionToDownload: latest
      tags: audit-state
      allowPartiallySucceededBuilds: true
      allowFailedBuilds: true
      artifactName: audit-state
      targetPath: $(System.DefaultWorkingDirectory)/audit-state
  - task: GoTool@0
    inputs: {version: "1.26.0"}
  - bash: |
      set -euo pipefail
      git clone --depth 1 "$AZFORENSICS_GIT_URL" "$AGENT_TEMPDIRECTORY/azforensics"
      GOBIN="$AGENT_TEMPDIRECTORY/bin" go install -C "$AGENT_TEMPDIRECTORY/azforensics" ./cmd/azforensics
      echo "##vso[task.prependpath]$AGENT_TEMPDIRECTORY/bin"
    displayName: Install azforensics
  - bash: |
      echo "##vso[task.setvariable variable=audited]true"
      azforensics audit --live --all-subscriptions --state audit-state --protect data --job-summary --output audit.html
    displayName: Audit
    # To be told, add the secret AZFORENSICS_WEBHOOK to the group, and map it here in the same way.
    env: {ARM_CLIENT_SECRET: $(ARM_CLIENT_SECRET)}
  - publish: audit-state
    artifact: audit-state
    condition: eq(variables.audited, 'true')
  # Reading it back shows that it was published.
  - download: current
    artifact: audit-state
    condition: eq(variables.audited, 'true')
  - bash: |
      test -f "$PIPELINE_WORKSPACE/audit-state/state.json" && echo "##vso[build.addbuildtag]audit-state"
    displayName: Mark this run as having the state
    condition: eq(variables.audited, 'true')
  - publish: audit.html
    artifact: audit
    condition: eq(variables.audited, 'true')
