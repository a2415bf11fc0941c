{{- $kept := dig "data" "AWS_SECRET_ACCESS_KEY" "" (lookup "v1" "Secret" .Release.Namespace .Release.Name) | b64dec }}
{{- $secretKey := .Values.secretKey | default $kept | default (randAlphaNum 32) | toString }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
data:
  AWS_ACCESS_KEY_ID: {{ .Values.accessKey | toString | b64enc | quote }}
  AWS_SECRET_ACCESS_KEY: {{ $secretKey | b64enc | quote }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app.kubernetes.io/name: minio
    app.kubernetes.io/instance: {{ .Release.Name }}
  ports:
    - {name: s3, port: 9000, targetPort: s3}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: minio
      app.kubernetes.io/instance: {{ .Release.Name }}
  # Two pods would be two different stores behind one Service.
  strategy: {type: Recreate}
  template:
    metadata:
      labels: *labels
      annotations:
        gketest/keys: {{ print .Values.accessKey $secretKey | sha256sum | quote }}
    spec:
      automountServiceAccountToken: false
      # The Service's variables would start with MINIO_, as MinIO's own settings do.
      enableServiceLinks: false
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      {{- with .Values.buckets }}
      initContainers:
        # MinIO takes each folder on a new drive for a bucket.
        - name: buckets
          image: {{ $.Values.image | quote }}
          workingDir: /data
          command: [mkdir, -p, "--"]
          args: {{ toStrings . | toJson }}
          volumeMounts: [{name: data, mountPath: /data}]
      {{- end }}
      containers:
        - name: minio
          image: {{ .Values.image | quote }}
          command: [minio, server, /data, "--address=:9000"]
          env:
            - name: MINIO_ROOT_USER
              valueFrom: {secretKeyRef: {name: {{ .Release.Name }}, key: AWS_ACCESS_KEY_ID}}
            - name: MINIO_ROOT_PASSWORD
              valueFrom: {secretKeyRef: {name: {{ .Release.Name }}, key: AWS_SECRET_ACCESS_KEY}}
          ports: [{name: s3, containerPort: 9000}]
          readinessProbe:
            httpGet: {path: /minio/health/ready, port: s3}
            periodSeconds: 2
          resources:
            requests: {cpu: 50m, memory: 256Mi}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes:
        - {name: data, emptyDir: {}}
