# Game servers that players reach on the nodes' own addresses, in a pool that nothing else uses.
#
#   gketest run -f game-servers.yaml -- ./test-players.sh
name: game-servers
location: us-east1-b
ttl: 3h
firewall:
  # Put the range of your test clients here. 0.0.0.0/0 is everyone.
  game: {allow: ["udp:7000-8000", "tcp:7000-8000"], from: [203.0.113.0/24]}
pools:
  default-pool: {diskSizeGb: 30}
  games:
    machineType: e2-standard-4
    diskSizeGb: 30
    autoscaling: {min: 1, max: 4}
    labels: {role: game}
    taints: ["role=game:NoSchedule"]
    tags: [game-server]
