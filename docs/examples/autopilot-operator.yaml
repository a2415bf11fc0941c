# An operator on Autopilot, where nothing may be privileged and nodes come only when pods ask for them.
#
#   gketest run -f autopilot-operator.yaml -- go test ./e2e/...
#
# Put your own chart or manifests in place of the one here.
name: operator-autopilot
autopilot: true
location: us-east1 # Autopilot needs a region
channel: regular
ttl: 2h
addons:
  operator:
    manifest: ./operator
    namespace: operator
    timeout: 15m # its pod waits for a new node
