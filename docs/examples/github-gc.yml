# Copy to .github/workflows/. It removes what a job could not: one whose runner was lost, or that
# ended while GKE was still creating its cluster.
name: Destroy expired clusters

on:
  schedule:
    - cron: '17 * * * *'
  workflow_dispatch:

permissions:
  contents: read
  id-token: write

concurrency: gketest-gc

jobs:
  gc:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      GKETEST_PROJECT: ${{ vars.GCP_PROJECT }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - uses: google-github-actions/auth@v2
        with:
          workload_identity_provider: ${{ vars.GCP_WORKLOAD_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - uses: google-github-actions/setup-gcloud@v2
        with:
          install_components: kubectl
      - run: node_modules/.bin/gketest gc --disks
