# Copy to .github/workflows/. OWNER/gketest is the repository that holds gketest.
# It removes what a job could not: one whose runner was lost, or that ended while GKE was still creating its cluster.
name: Destroy expired clusters

on:
  schedule:
    - cron: '17 * * * *'
  workflow_dispatch:

permissions:
  id-token: write

concurrency: gketest-gc

jobs:
  gc:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      GKETEST_PROJECT: ${{ vars.GCP_PROJECT }}
    steps:
      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.GCP_WORKLOAD_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - uses: google-github-actions/setup-gcloud@v3
        with:
          install_components: kubectl
      - run: npx --yes github:OWNER/gketest gc --disks
