# The smallest useful cluster: one small node.
pools:
  default-pool:
    nodes: 1
    machineType: e2-standard-2
    diskSizeGb: 30
