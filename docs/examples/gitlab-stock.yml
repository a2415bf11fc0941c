# Save it as gitlab-stock.yml, and gitlab-ci.yml beside it. In .gitlab-ci.yml, `include` both, this one last.
# It uses the other's hourly schedule, and expects `stock` in gketest.yaml.

# After each test job, from any branch: a pipeline of the default branch, so that no other builds the stock.
refill:
  stage: .post
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $CI_PIPELINE_SOURCE != "pipeline"
      when: always
  variables:
    REFILL_STOCK: 'true'
  trigger:
    project: $CI_PROJECT_PATH
    branch: $CI_DEFAULT_BRANCH
  # Whoever may not run pipelines on the default branch leaves it to the schedule.
  allow_failure: true

# That pipeline must not run the tests again.
e2e:
  rules:
    - if: $CI_PIPELINE_SOURCE != "schedule" && $REFILL_STOCK == null

stock:
  extends: .gketest
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($REFILL_STOCK || $CI_PIPELINE_SOURCE == "schedule")
  resource_group: gketest-stock
  timeout: 45m
  variables:
    TZ: Europe/Berlin
  script:
    # Fill it from 7 to 19 on weekdays, and otherwise empty it.
    - |
      if [ "$(date +%u)" -gt 5 ] || [ "$(date +%H)" -lt 7 ] || [ "$(date +%H)" -ge 19 ]; then
        gketest stock drain
      else
        gketest stock fill --timeout 40m
      fi
