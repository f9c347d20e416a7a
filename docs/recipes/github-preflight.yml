# Stops a pull request whose Terraform plans would lose something.
name: Pre-flight
on: pull_request
permissions: {contents: read, id-token: write, pull-requests: write, security-events: write}
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
env:
  # The folders of the root modules, with spaces between them.
  ROOTS: .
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
          for root in $ROOTS; do
            terraform -chdir="$root" init -input=false
            terraform -chdir="$root" plan -input=false -out=tfplan
            terraform -chdir="$root" show -json tfplan > "$root/plan.json"
          done
      - name: Pre-flight
        run: |
          [ -f allow.json ] || echo '{"version": 2, "accepted": []}' > allow.json
          plans=()
          for root in $ROOTS; do plans+=("$root/plan.json"); done
          azforensics preflight "${plans[@]}" --protect data --allow-list allow.json --output preflight.md --output preflight.sarif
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
