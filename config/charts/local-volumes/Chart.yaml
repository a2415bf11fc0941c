apiVersion: v2
name: local-volumes
description: Offers each file system mounted under a folder of the nodes as a PersistentVolume
version: 1.0.0
