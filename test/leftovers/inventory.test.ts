import { expect, test } from 'vitest';
import { type KubeItem, volumesIn } from '../../src/leftovers/inventory.js';

const csi = (volumeHandle: string, driver = 'pd.csi.storage.gke.io') => ({ csi: { driver, volumeHandle } });

test.each<[string, KubeItem['spec'], object[]]>([
  [
    'a regional disk',
    csi('projects/p/regions/r/disks/pvc-1'),
    [{ policy: 'delete', disk: { location: 'r' } }],
  ],
  [
    'an in-tree disk, which names no zone',
    { gcePersistentDisk: { pdName: 'gke-c-1a2b-pvc-1' } },
    [{ policy: 'delete', disk: { name: 'gke-c-1a2b-pvc-1', location: undefined } }],
  ],
  [
    "another disk under a copied volume's annotation",
    csi('projects/p/zones/z/disks/prod'),
    [{ policy: 'static' }],
  ],
  ["another project's disk", csi('projects/other/zones/z/disks/pvc-1'), [{ policy: 'static' }]],
  ["another driver's volume", csi('projects/p/zones/z/disks/pvc-1', 'filestore.csi.storage.gke.io'), []],
])('a provisioned volume with %s', (_, spec, expected) => {
  const metadata = { name: 'pvc-1', uid: 'u', annotations: { 'pv.kubernetes.io/provisioned-by': 'driver' } };
  const item = {
    kind: 'PersistentVolume',
    metadata,
    spec: { persistentVolumeReclaimPolicy: 'Delete', ...spec },
  };
  expect(volumesIn([item], 'p')).toMatchObject(expected);
});
