# The scylla test bed with an S3 store for backups, the Scylla operator and Scylla Manager.
preset: scylla
addons:
  minio:
    chart: ../charts/minio
    namespace: minio
    values:
      image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
  cert-manager:
    chart: cert-manager
    repo: https://charts.jetstack.io
    version: v1.20.2
    namespace: cert-manager
    after: [minio]
    values:
      crds: {enabled: true}
      # The default is kube-system, which GKE keeps for itself in some clusters.
      global: {leaderElection: {namespace: cert-manager}}
  scylla-operator:
    chart: scylla-operator
    repo: https://scylla-operator-charts.storage.googleapis.com/stable
    version: v1.21.1
    namespace: scylla-operator
    after: [cert-manager]
  scylla-manager:
    chart: scylla-manager
    repo: https://scylla-operator-charts.storage.googleapis.com/stable
    version: v1.21.1
    namespace: scylla-manager
    after: [scylla-operator]
    timeout: 15m
    values:
      # To choose Manager's pool: nodeSelector: {cloud.google.com/gke-nodepool: monitoring}
      # Manager keeps its state in a small ScyllaDB of its own. The chart would put that on a
      # database node, and use up the node's only local volume.
      scylla:
        racks:
          - name: manager-rack
            members: 1
            storage: {capacity: 5Gi, storageClassName: standard-rwo}
            resources:
              requests: {cpu: 500m, memory: 1Gi}
              limits: {cpu: 1, memory: 1Gi}
