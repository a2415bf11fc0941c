# For .gitlab-ci.yml. Expects gketest in devDependencies, a gketest.yaml, an hourly pipeline schedule, and
# these CI/CD variables:
#   GKETEST_IMAGE    an image with Node.js, gcloud and kubectl
#   GKETEST_PROJECT  the Google Cloud project
#   GCP_CREDENTIALS  of type File: a credential file for gcloud
.gketest:
  image: $GKETEST_IMAGE
  variables:
    CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE: $GCP_CREDENTIALS
  before_script:
    - npm ci

e2e:
  extends: .gketest
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule"
  timeout: 90m
  variables:
    GKETEST_CLUSTER: e2e-$CI_JOB_ID
  script:
    - >-
      node_modules/.bin/gketest run --timeout 60m --set "labels.branch=$CI_COMMIT_REF_NAME"
      --artifacts reports/cluster --junit reports/gketest.xml --result reports/gketest.json
      -- npm run e2e
  # The job's container takes gketest's background process with it.
  after_script:
    - node_modules/.bin/gketest destroy --no-wait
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
    - node_modules/.bin/gketest gc --disks
