# Nodes with no public address, and pods that reach Google Cloud as themselves.
#
#   gketest deploy -f private-cluster.yaml
#
# Images from outside Google Cloud need Cloud NAT in the region. deploy warns if there is none.
name: private
location: us-east1-b
privateNodes: true
workloadIdentity: true
# kubectl goes through the DNS endpoint, which admits by IAM and so works from any CI runner.
endpoint: dns
# Only this range reaches the control plane's IP address. Put your office's or your VPN's here.
authorizedNetworks: [203.0.113.0/24]
gkeAddons: {NodeLocalDNS: true}
pools:
  default-pool: {nodes: 2, diskSizeGb: 30}
