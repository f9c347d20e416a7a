# Reports each hour what was deleted since the last run: the shortest way back closes after 8 hours.
name: Audit
on:
  schedule: [{cron: "17 * * * *"}]
  workflow_dispatch:
permissions: {contents: read, id-token: write}
concurrency: audit
env:
  ARM_USE_OIDC: "true"
  ARM_CLIENT_ID: ${{ vars.ARM_CLIENT_ID }}
  ARM_TENANT_ID: ${{ vars.ARM_TENANT_ID }}
  ARM_SUBSCRIPTION_ID: ${{ vars.ARM_SUBSCRIPTION_ID }}
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - name: Install azforensics
        env:
          SOURCE: ${{ vars.AZFORENSICS_GIT_URL }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/azforensics"
          go install -C "$RUNNER_TEMP/azforensics" ./cmd/azforensics
      - uses: actions/cache/restore@v4
        with:
          path: audit-state
          key: audit-state-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: audit-state-
      - name: Audit
        env:
          AZFORENSICS_WEBHOOK: ${{ secrets.AZFORENSICS_WEBHOOK }} # optional
        run: |
          azforensics audit --live --all-subscriptions --state audit-state --protect data --job-summary --output audit.html
      # Saved after findings too, or the same ones would be reported by every run.
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: audit-state
          key: audit-state-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: audit, path: audit.html}
