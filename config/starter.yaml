# yaml-language-server: $schema=./gketest.schema.json
#
# Check this file:   gketest validate
# Rehearse offline:  gketest deploy --sandbox
# Every key is optional.

name: test-cluster
# project: my-project    # default: gcloud's project
# location: us-east1-b   # a zone or a region; default: gcloud's
# version: latest        # or 1.33, default, oldest; see `gketest versions`
ttl: 12h                 # after this long, `gketest gc` may destroy the cluster

pools:
  default-pool:
    nodes: 2             # in each zone
    machineType: e2-standard-2
  # workers:
  #   machineType: n2-standard-8
  #   spot: true
  #   autoscaling: {min: 1, max: 6}
  #   taints: ["role=worker:NoSchedule"]
