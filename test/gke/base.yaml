# What the suite needs. The README's config is laid over it.
version: oldest
ttl: 4h
metadata: { note: "a,b=c" }
ipRanges: { nodes: /26, pods: /20, services: /24 }
pools:
  default-pool: { nodes: 1, diskSizeGb: 30 }
  work: { nodes: 1, diskSizeGb: 20, taints: ["role=work:NoSchedule"] }
