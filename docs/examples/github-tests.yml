# Copy to .github/workflows/, with github-gc.yml. Expects gketest in devDependencies, and a gketest.yaml.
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
    env:
      GKETEST_PROJECT: ${{ vars.GCP_PROJECT }}
      # Known before the cluster exists, and used by no other job. In a matrix, add strategy.job-index.
      GKETEST_CLUSTER: e2e-${{ github.run_id }}-${{ github.run_attempt }}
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

      - name: Test on a new cluster
        id: test
        env:
          # Anyone can name a branch, so it reaches the shell only as a quoted variable.
          BRANCH: ${{ github.head_ref || github.ref_name }}
        # With exec, the runner's signal reaches gketest, not a shell that keeps it.
        run: >-
          exec node_modules/.bin/gketest run --timeout 60m --set "labels.branch=$BRANCH"
          --artifacts reports/cluster --junit reports/gketest.xml --result reports/gketest.json
          -- npm run e2e

      # The runner ends gketest's background process with the job. A cluster that is gone is no error.
      - name: Destroy the cluster
        if: always() && steps.test.outcome != 'skipped'
        run: node_modules/.bin/gketest destroy --no-wait

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: reports
          path: reports
