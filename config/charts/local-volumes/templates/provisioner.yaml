{{- $classes := dict .Values.storageClass (dict "hostDir" .Values.folder "mountDir" .Values.folder) | toYaml }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  storageClassMap: {{ $classes | quote }}
  # A volume goes when its node does.
  setPVOwnerRef: "true"
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: local-volumes
      app.kubernetes.io/instance: {{ .Release.Name }}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 100%}
  template:
    metadata:
      labels: *labels
      annotations:
        gketest/settings: {{ sha256sum $classes | quote }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      {{- if eq .Release.Namespace "kube-system" }}
      # GKE has no quota for this class in other namespaces.
      priorityClassName: system-node-critical
      {{- end }}
      {{- with .Values.pool }}
      nodeSelector:
        cloud.google.com/gke-nodepool: {{ quote . }}
      {{- end }}
      tolerations:
        - operator: Exists
      containers:
        - name: provisioner
          image: {{ .Values.image | quote }}
          env:
            - name: MY_NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: MY_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
          # It empties released volumes, whoever owns their files.
          securityContext: {privileged: true}
          volumeMounts:
            - {name: settings, mountPath: /etc/provisioner/config, readOnly: true}
            # The volume may be mounted after this pod has started.
            - {name: volumes, mountPath: {{ .Values.folder | quote }}, mountPropagation: HostToContainer}
      volumes:
        - name: settings
          configMap: {name: {{ .Release.Name }}}
        - name: volumes
          hostPath: {path: {{ .Values.folder | quote }}, type: DirectoryOrCreate}
