import type { KubeObject, Labels } from '../api/objects.js';
import type { Cloud } from '../contract.js';
import { parseQuantity } from '../nodes/fit.js';
import { DISK_ZONE } from '../nodes/node-object.js';

export const DISK_DRIVER = 'pd.csi.storage.gke.io';
export const FILESTORE_DRIVER = 'filestore.csi.storage.gke.io';
export const STORAGE_CLASSES = '/apis/storage.k8s.io/v1/storageclasses';

export interface StorageClass extends KubeObject {
  parameters?: Labels;
  reclaimPolicy: string;
  allowedTopologies?: { matchLabelExpressions: { values: string[] }[] }[];
}

export interface Claim extends KubeObject {
  spec: {
    storageClassName?: string;
    volumeName?: string;
    volumeMode?: string;
    accessModes: string[];
    resources: { requests: Labels };
  };
}

type Csi = { driver: string; volumeHandle: string };

export interface Volume extends KubeObject {
  spec: {
    csi?: Csi;
    claimRef?: { namespace: string; name: string };
    persistentVolumeReclaimPolicy: string;
  };
  status: { phase: string };
}

type Disk = Parameters<Cloud['createDisk']>[0];

/** The disk that a claim asks for. */
export function diskFor({ metadata, spec }: Claim, { parameters = {} }: StorageClass, zone?: string): Disk {
  const name = `pvc-${metadata.uid}`;
  const pairs = (parameters.labels ?? '').split(',').filter((pair) => pair.trim());
  return {
    name,
    zone,
    regional: parameters['replication-type'] === 'regional-pd',
    sizeGb: Math.ceil(parseQuantity(spec.resources.requests.storage) / 2 ** 30),
    labels: Object.fromEntries(pairs.map((pair) => `${pair}=`.split('=', 2).map((part) => part.trim()))),
    description: JSON.stringify({
      'kubernetes.io/created-for/pv/name': name,
      'kubernetes.io/created-for/pvc/name': metadata.name,
      'kubernetes.io/created-for/pvc/namespace': metadata.namespace,
      'storage.gke.io/created-by': DISK_DRIVER,
    }),
  };
}

/** The PersistentVolume for a disk, reserved for its claim. */
export function volumeFor(claim: Claim, storageClass: StorageClass, disk: Disk, csi: Csi): object {
  const { name, namespace, uid } = claim.metadata;
  const zone = /\/zones\/([^/]+)/.exec(csi.volumeHandle)?.[1];
  const nodeSelectorTerms = [{ matchExpressions: [{ key: DISK_ZONE, operator: 'In', values: [zone] }] }];
  return {
    metadata: { name: disk.name, annotations: { 'pv.kubernetes.io/provisioned-by': csi.driver } },
    spec: {
      capacity: { storage: `${disk.sizeGb}Gi` },
      accessModes: claim.spec.accessModes,
      volumeMode: claim.spec.volumeMode,
      storageClassName: storageClass.metadata.name,
      persistentVolumeReclaimPolicy: storageClass.reclaimPolicy,
      claimRef: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name, namespace, uid },
      csi,
      ...(zone && { nodeAffinity: { required: { nodeSelectorTerms } } }),
    },
  };
}
