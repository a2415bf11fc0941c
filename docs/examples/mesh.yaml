# Two clusters whose pods can reach each other, for a service mesh or a test of failover.
#
#   gketest run -f mesh.yaml -- ./test-mesh.sh
#
# The script gets one KUBECONFIG, with the contexts east and west.
name: mesh
ttl: 3h
dataplaneV2: true
telemetry: false
pools:
  default-pool: {nodes: 2, diskSizeGb: 30}
firewall:
  mesh: {allow: [all], from: [clusters]}
clusters:
  east: {location: us-east1-b}
  west: {location: us-west1-a, version: oldest}
