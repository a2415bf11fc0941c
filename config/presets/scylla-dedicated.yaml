# The scylla preset, with the taint that the Scylla operator's own examples tolerate.
preset: scylla
pools:
  scylla:
    taints: ["scylla-operator.scylladb.com/dedicated=scyllaclusters:NoSchedule"]
