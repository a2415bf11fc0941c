apiVersion: v2
name: minio
description: A one-pod S3 store for tests, whose data lasts as long as the pod
version: 1.0.0
