# Copy to .github/workflows/, with github-gc.yml. OWNER/gketest is the repository that holds gketest.
name: End-to-end tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  id-token: write

jobs:
  e2e:
    runs-on: ubuntu-latest
    timeout-minutes: 90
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

      # Reads gketest.yaml if there is one. The cluster is destroyed when the job ends.
      - uses: OWNER/gketest@main
        id: cluster
        with:
          project: ${{ vars.GCP_PROJECT }}
          location: us-east1-b,us-central1-a
          set: |
            labels.branch=${{ github.head_ref || github.ref_name }}

      - run: go test -timeout 60m ./e2e/...

      - if: failure() && steps.cluster.outcome == 'success'
        run: gketest logs --out gketest-diagnostics
      - if: failure()
        uses: actions/upload-artifact@v6
        with:
          name: diagnostics
          path: gketest-diagnostics
