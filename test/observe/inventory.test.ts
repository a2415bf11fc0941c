import { expect, test } from 'vitest';
import { inventoryOf, type KubeItem } from '../../src/observe/inventory.js';

const csi = (volumeHandle: string, driver = 'pd.csi.storage.gke.io') => ({ csi: { driver, volumeHandle } });

function volume(spec: KubeItem['spec']): KubeItem {
  const metadata = { name: 'pvc-1', uid: 'u', annotations: { 'pv.kubernetes.io/provisioned-by': 'driver' } };
  const usual = { persistentVolumeReclaimPolicy: 'Delete', claimRef: { uid: '1' } };
  return { kind: 'PersistentVolume', metadata, spec: { ...usual, ...spec } };
}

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
  [
    'a new claim, as after a restore',
    { ...csi('projects/p/zones/z/disks/pvc-1'), claimRef: { uid: '2' } },
    [{ policy: 'static' }],
  ],
  ["another project's disk", csi('projects/other/zones/z/disks/pvc-1'), []],
  ["another driver's volume", csi('projects/p/zones/z/disks/pvc-1', 'filestore.csi.storage.gke.io'), []],
])('a provisioned volume with %s', (_, spec, expected) => {
  expect(inventoryOf([volume(spec)], 'p').volumes).toMatchObject(expected);
});

test("what Google's other drivers made is named, and a user's own instance is not", () => {
  const filestore = csi('modeInstance/us-east1-b/pvc-1/vol1', 'filestore.csi.storage.gke.io');
  const specs = [
    filestore,
    { ...filestore, claimRef: {} },
    csi('p/z/lustre-1', 'lustre.csi.storage.gke.io'),
    csi('x', 'nfs.csi.k8s.io'),
  ];
  expect(inventoryOf(specs.map(volume), 'p').stores).toMatchObject([
    { kind: 'filestore-instance', name: 'pvc-1', location: 'us-east1-b' },
    { kind: 'volume', name: 'p/z/lustre-1' },
  ]);
});

test('a Service is released only if it has endpoint groups, not for the annotation that GKE gives them all', () => {
  const service = (name: string, status?: string, namespace = 'default'): KubeItem => {
    const annotations = {
      'cloud.google.com/neg': '{"ingress":true}',
      ...(status && { 'cloud.google.com/neg-status': status }),
    };
    return {
      kind: 'Service',
      metadata: { name, uid: name, namespace, annotations },
      spec: { type: 'ClusterIP' },
    };
  };
  const status = '{"network_endpoint_groups":{"80":"neg"},"zones":["a","b"]}';
  const items = [
    service('plain'),
    service('garbled', '{'),
    service('backend', status, 'kube-system'),
    service('web', status),
  ];
  expect(inventoryOf(items, 'p').balancers).toMatchObject([
    {
      object: 'service/web',
      endpointGroups: [
        { name: 'neg', location: 'a' },
        { name: 'neg', location: 'b' },
      ],
    },
  ]);
});
