# Copy to .github/workflows/, with github-gc.yml. OWNER/gketest is the repository that holds gketest.
name: Tests on the newest Kubernetes versions

on:
  schedule:
    - cron: '43 3 * * *'
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

env:
  GKETEST_PROJECT: ${{ vars.GCP_PROJECT }}
  GKETEST_LOCATION: us-east1-b

jobs:
  versions:
    runs-on: ubuntu-latest
    outputs:
      minors: ${{ steps.ask.outputs.minors }}
    steps:
      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.GCP_WORKLOAD_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - uses: google-github-actions/setup-gcloud@v3
      - id: ask
        run: |
          minors="$(npx --yes github:OWNER/gketest versions --matrix 3)"
          echo "minors=$minors" >> "$GITHUB_OUTPUT"

  e2e:
    needs: versions
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        version: ${{ fromJSON(needs.versions.outputs.minors) }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.GCP_WORKLOAD_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - uses: google-github-actions/setup-gcloud@v3
        with:
          install_components: kubectl
      - uses: OWNER/gketest@main
        with:
          name: nightly-${{ github.run_id }}-${{ github.run_attempt }}-${{ strategy.job-index }}
          version: ${{ matrix.version }}
      - run: go test -timeout 60m ./e2e/...
