// Kubernetes objects that make cloud resources.
const DRIVER = 'pd.csi.storage.gke.io';
const ONE_GIB = { storage: '1Gi' };

export function storageClass(name: string, more: object = {}): object {
  return {
    apiVersion: 'storage.k8s.io/v1',
    kind: 'StorageClass',
    metadata: { name },
    provisioner: DRIVER,
    ...more,
  };
}

/** A claim on the storage class of the same name. */
export function claim(name: string): object {
  const spec = { storageClassName: name, accessModes: ['ReadWriteOnce'], resources: { requests: ONE_GIB } };
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec };
}

/** A volume for a disk that exists already. */
export function diskVolume(volumeHandle: string): object {
  const spec = {
    capacity: ONE_GIB,
    accessModes: ['ReadWriteOnce'],
    persistentVolumeReclaimPolicy: 'Delete',
    csi: { driver: DRIVER, volumeHandle },
  };
  return { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'by-hand' }, spec };
}

export function loadBalancer(name: string): object {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name },
    spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
  };
}

export function webIngress(): object {
  const spec = { defaultBackend: { service: { name: 'web', port: { number: 80 } } } };
  return { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: 'web' }, spec };
}
