# Small, and short-lived in case nothing gets to delete it.
version: oldest
channel: regular
ttl: 3h
metadata: { note: "a,b=c" }
pools:
  default-pool: { nodes: 1, diskSizeGb: 30 }
  work: { nodes: 1, diskSizeGb: 30, taints: ["role=work:NoSchedule"] }
