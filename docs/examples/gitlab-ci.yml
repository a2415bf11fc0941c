# For .gitlab-ci.yml. Expects an hourly pipeline schedule, and these CI/CD variables:
#   E2E_IMAGE         an image with Go, Node.js, git, gcloud and kubectl
#   GKETEST_URL       gketest's repository, such as git+https://example.com/gketest.git#COMMIT
#   GKETEST_PROJECT   the Google Cloud project
#   GKETEST_LOCATION  a zone, unless gketest.yaml has one
#   GCP_CREDENTIALS   of type File: a credential file for gcloud
.gketest:
  image: $E2E_IMAGE
  variables:
    CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE: $GCP_CREDENTIALS
  before_script:
    - npm install --global "$(npm pack --silent "$GKETEST_URL")"

e2e:
  extends: .gketest
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule"
  timeout: 90m
  variables:
    # after_script deletes by name, so no other job may have this one.
    GKETEST_CLUSTER: e2e-$CI_JOB_ID
  script:
    - >-
      gketest run --timeout 75m --set-string "labels.branch=$CI_COMMIT_REF_NAME"
      --artifacts reports/cluster --junit reports/gketest.xml
      -- go test -timeout 60m ./e2e/...
  # For a cancelled job. A cluster that is already gone is no error.
  after_script:
    - gketest destroy --no-wait
  artifacts:
    when: always
    paths: [reports]
    reports:
      junit: reports/gketest.xml

gc:
  extends: .gketest
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  resource_group: gketest-gc
  script:
    - gketest gc --disks
