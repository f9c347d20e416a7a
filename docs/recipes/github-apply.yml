# Applies, and saves the evidence before the next apply overwrites it.
name: Apply
on:
  push: {branches: [main]}
permissions: {contents: read, id-token: write}
concurrency: apply
env:
  ARM_USE_OIDC: "true"
  ARM_CLIENT_ID: ${{ vars.ARM_CLIENT_ID }}
  ARM_TENANT_ID: ${{ vars.ARM_TENANT_ID }}
  ARM_SUBSCRIPTION_ID: ${{ vars.ARM_SUBSCRIPTION_ID }}
jobs:
  apply:
    runs-on: ubuntu-latest
    defaults:
      run: {shell: bash}
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
        with: {terraform_wrapper: false}
      - uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - name: Install azforensics
        env:
          SOURCE: ${{ vars.AZFORENSICS_GIT_URL }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/azforensics"
          go install -C "$RUNNER_TEMP/azforensics" ./cmd/azforensics
      - name: Plan
        run: |
          terraform init -input=false
          terraform plan -input=false -out=tfplan
          terraform show -json tfplan > plan.json
      - name: Pre-flight
        run: |
          [ -f allow.json ] || echo '{"version": 2, "accepted": []}' > allow.json
          azforensics preflight plan.json --protect data --allow-list allow.json
      - name: Apply
        id: apply
        run: |
          echo "STARTED=$(date -u +%FT%TZ)" >> "$GITHUB_ENV"
          ARM_CORRELATION_REQUEST_ID=$(uuidgen)
          export ARM_CORRELATION_REQUEST_ID
          echo "ARM_CORRELATION_REQUEST_ID=$ARM_CORRELATION_REQUEST_ID" > apply.log
          terraform apply -json tfplan | tee -a apply.log | jq -r '."@message"'
      - name: Collect the evidence
        if: ${{ always() && steps.apply.outcome != 'skipped' }}
        run: |
          azforensics collect --case release --subscription "$ARM_SUBSCRIPTION_ID" --at "$STARTED" --principal "$ARM_CLIENT_ID" plan.json apply.log
      # The case holds the plan and the log without their secrets. Never upload plan.json itself.
      - uses: actions/upload-artifact@v4
        if: ${{ always() && steps.apply.outcome != 'skipped' }}
        with: {name: "case-${{ github.run_attempt }}", path: release, retention-days: 90}
