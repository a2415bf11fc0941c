apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: {{ .Values.storageClass | quote }}
provisioner: kubernetes.io/no-provisioner
# A local volume ties its pod to a node, so the scheduler must choose both together.
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Delete
