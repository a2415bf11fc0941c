# The scylla-manager preset, with the taint that the Scylla operator's own examples tolerate.
preset: scylla-manager
pools:
  scylla:
    taints: ["scylla-operator.scylladb.com/dedicated=scyllaclusters:NoSchedule"]
