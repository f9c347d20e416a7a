# Applies, and saves the evidence before the next apply overwrites it.
trigger: {batch: true, branches: {include: [main]}}
pr: none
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
      [ -f allow.json ] || echo '{"version": 2, "accepted": []}' > allow.json
      azforensics preflight plan.json --protect data --allow-list allow.json
    displayName: Pre-flight
  - bash: |
      set -euo pipefail
      echo "##vso[task.setvariable variable=STARTED]$(date -u +%FT%TZ)"
      ARM_CORRELATION_REQUEST_ID=$(uuidgen)
      export ARM_CORRELATION_REQUEST_ID
      echo "ARM_CORRELATION_REQUEST_ID=$ARM_CORRELATION_REQUEST_ID" > apply.log
      terraform apply -json tfplan | tee -a apply.log | jq -r '."@message"'
    displayName: Apply
    env: {ARM_CLIENT_SECRET: $(ARM_CLIENT_SECRET)}
  - bash: |
      azforensics collect --case release --subscription "$ARM_SUBSCRIPTION_ID" --at "$STARTED" --principal "$ARM_CLIENT_ID" plan.json apply.log
    displayName: Collect the evidence
    condition: and(always(), ne(variables['STARTED'], ''))
    env: {ARM_CLIENT_SECRET: $(ARM_CLIENT_SECRET)}
  # The case holds the plan and the log without their secrets. Never publish plan.json itself.
  - publish: release
    artifact: case-$(System.JobAttempt)
    condition: and(always(), ne(variables['STARTED'], ''))
