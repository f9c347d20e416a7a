# Stops a pull request whose Bicep template would lose something.
name: Pre-flight (Bicep)
on: pull_request
permissions: {contents: read, id-token: write, pull-requests: write, security-events: write}
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
env:
  GROUP: rg-app-prod
  # The mode that the release deploys in.
  MODE: Complete
jobs:
  preflight:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: azure/login@v2
        with:
          client-id: ${{ vars.ARM_CLIENT_ID }}
          tenant-id: ${{ vars.ARM_TENANT_ID }}
          subscription-id: ${{ vars.ARM_SUBSCRIPTION_ID }}
      - uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - name: Install azforensics
        env:
          SOURCE: ${{ vars.AZFORENSICS_GIT_URL }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/azforensics"
          go install -C "$RUNNER_TEMP/azforensics" ./cmd/azforensics
      - name: Build, and ask Azure
        run: |
          az bicep build --file main.bicep --outfile main.json
          az bicep build-params --file main.bicepparam --outfile main.parameters.json
          az resource list --resource-group "$GROUP" > resources.json
          az deployment group what-if --resource-group "$GROUP" --mode "$MODE" --template-file main.json --parameters main.parameters.json --no-pretty-print > what-if.json
      - name: Pre-flight
        run: |
          [ -f allow.json ] || echo '{"version": 2, "accepted": []}' > allow.json
          GROUP_ID=$(az group show --name "$GROUP" --query id --output tsv)
          azforensics preflight resources.json what-if.json --template main.json --parameters main.parameters.json --mode "$MODE" --scope "$GROUP_ID" --protect data --allow-list allow.json --output preflight.md --output preflight.sarif
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.number }}
        run: bash "$RUNNER_TEMP/azforensics/docs/recipes/github-comment.sh" preflight.md
      # A private repository without code scanning refuses the upload, which must not fail the check.
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() && hashFiles('preflight.sarif') != '' }}
        continue-on-error: true
        with: {sarif_file: preflight.sarif, category: "${{ github.workflow }}"}
