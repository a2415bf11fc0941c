# yaml-language-server: $schema=./gketest.schema.json
#
# Check this file:   gketest validate
# Rehearse offline:  gketest deploy --sandbox
# Every key is optional.

name: test-cluster       # one for each CI job: e2e-${RUN_ID}
# project: my-project    # default: gcloud's project
# location: us-east1-b   # a zone or a region; default: gcloud's
# version: latest        # or default, oldest, or one that `gketest versions` lists
ttl: 12h                 # after this long, `gketest gc` may destroy the cluster

pools:
  default-pool:
    nodes: 2             # in each zone
    machineType: e2-standard-2
    diskSizeGb: 30       # GKE's 100 would soon use up a new project's 250 GB of SSD
  # workers:
  #   machineType: n2-standard-8
  #   diskSizeGb: 30
  #   spot: true
  #   autoscaling: {min: 1, max: 2}
  #   taints: ["role=worker:NoSchedule"]
