# MinIO no longer publishes new images. Any image with `minio` and `mkdir` on its PATH will do.
image: quay.io/minio/minio:RELEASE.2025-09-07T16-13-09Z
accessKey: gketest
# Empty for a random one, which upgrades keep.
secretKey: ""
buckets: [backups]
nodeSelector: {}
tolerations: []
