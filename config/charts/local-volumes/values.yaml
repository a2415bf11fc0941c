# The Kubernetes project's static provisioner.
image: registry.k8s.io/sig-storage/local-volume-provisioner:v2.8.0
storageClass: local-ssd
# Each mount point directly under it becomes a volume. bootstrap/local-ssd-raid.sh mounts here.
folder: /run/gketest/volumes
# The node pool to run on; empty for all of them.
pool: ""
