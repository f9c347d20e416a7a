# Stops a pull request whose plan would delete more than it shows.
name: Pre-flight
on: pull_request
permissions: {contents: read, id-token: write}
env:
  ARM_USE_OIDC: "true"
  ARM_CLIENT_ID: ${{ vars.ARM_CLIENT_ID }}
  ARM_TENANT_ID: ${{ vars.ARM_TENANT_ID }}
  ARM_SUBSCRIPTION_ID: ${{ vars.ARM_SUBSCRIPTION_ID }}
jobs:
  preflight:
    runs-on: ubuntu-latest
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
          azforensics preflight plan.json --output preflight.md --output preflight.sarif
      - name: Show the result
        if: ${{ always() && hashFiles('preflight.md') != '' }}
        run: cat preflight.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: preflight, path: "preflight.*"}
