# A test bed for ScyllaDB: database nodes on local SSDs, a load generator and a monitoring node.
pools:
  default-pool:
    nodes: 2
    machineType: n2-standard-2
    imageType: ubuntu_containerd
  scylla:
    nodes: 4
    machineType: n2-standard-8
    imageType: ubuntu_containerd
    localSsds: {count: 2, mode: block}
    taints: ["role=scylla-clusters:NoSchedule"]
    # The label that the Scylla operator's examples select.
    labels: {scylla.scylladb.com/node-type: scylla}
    systemConfig:
      kubeletConfig: {cpuManagerPolicy: static}
    bootstrap: ../bootstrap/local-ssd-raid.sh
    # Node-tuning pods are not allowed here. A list replaces this one, so to allow them, repeat
    # these two in your own file and add:
    #   - {app.kubernetes.io/name: scylla-node-config}
    #   - scylla-operator.scylladb.com/node-config-job-type
    allowedPods:
      - {app.kubernetes.io/name: local-volumes}
      - scylla/cluster
  loader:
    nodes: 1
    machineType: e2-standard-4
    imageType: ubuntu_containerd
    taints: ["role=sct-loaders:NoSchedule"]
  monitoring:
    nodes: 1
    machineType: e2-medium
    imageType: ubuntu_containerd
addons:
  local-volumes:
    chart: ../charts/local-volumes
    namespace: kube-system
    values:
      pool: scylla
      # The class that the Scylla operator's examples claim.
      storageClass: scylladb-local-xfs
