# Copy to .github/workflows/, beside github-tests.yml and github-gc.yml. Expects `stock` in gketest.yaml.
# OWNER/gketest is the repository that holds gketest.
name: Keep the stock

on:
  # After each test job. These two events run the default branch, so no pull request builds the stock.
  workflow_run:
    workflows: [End-to-end tests]
    types: [completed]
  schedule:
    - cron: '7 * * * *'

permissions:
  contents: read
  id-token: write

concurrency: gketest-stock

jobs:
  stock:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      GKETEST_PROJECT: ${{ vars.GCP_PROJECT }}
      # A job takes only a cluster in one of its own locations.
      GKETEST_LOCATION: us-east1-b,us-central1-a
      TZ: Europe/Berlin
    steps:
      - uses: actions/checkout@v5
      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.GCP_WORKLOAD_IDENTITY_PROVIDER }}
          service_account: ${{ vars.GCP_SERVICE_ACCOUNT }}
      - uses: google-github-actions/setup-gcloud@v3
        with:
          install_components: kubectl

      - name: Fill it from 7 to 19 on weekdays, and otherwise empty it
        run: |
          if [ "$(date +%u)" -gt 5 ] || [ "$(date +%H)" -lt 7 ] || [ "$(date +%H)" -ge 19 ]; then
            exec npx --yes github:OWNER/gketest stock drain
          fi
          exec npx --yes github:OWNER/gketest stock fill --timeout 40m
