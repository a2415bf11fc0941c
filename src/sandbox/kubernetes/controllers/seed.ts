import { poll } from '../../../process/wait.js';
import { type Api, unless } from '../api/client.js';
import { MANAGED_BY_GKE, SYSTEM_DAEMON_SET } from '../nodes/system-pods.js';
import { ADMINS } from '../servers/access.js';
import { DISK_DRIVER, STORAGE_CLASSES } from './volume-objects.js';

function storageClass(name: string, type: string, overrides: object = {}, isDefault = false): object {
  return {
    metadata: {
      name,
      labels: { [MANAGED_BY_GKE]: 'EnsureExists' },
      annotations: isDefault ? { 'storageclass.kubernetes.io/is-default-class': 'true' } : {},
    },
    provisioner: DISK_DRIVER,
    parameters: { type },
    volumeBindingMode: 'WaitForFirstConsumer',
    allowVolumeExpansion: true,
    ...overrides,
  };
}

const RBAC = 'rbac.authorization.k8s.io';
const ADMIN_BINDING = {
  metadata: { name: ADMINS },
  roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: 'cluster-admin' },
  subjects: [{ apiGroup: RBAC, kind: 'Group', name: ADMINS }],
};
const IN_TREE = { provisioner: 'kubernetes.io/gce-pd', volumeBindingMode: 'Immediate' };

const OBJECTS: [collection: string, object: object][] = [
  [`/apis/${RBAC}/v1/clusterrolebindings`, ADMIN_BINDING],
  // The controller manager makes these too, but pods would have to wait for it to start.
  ['/api/v1/namespaces/default/serviceaccounts', { metadata: { name: 'default' } }],
  ['/api/v1/namespaces/kube-system/serviceaccounts', { metadata: { name: 'default' } }],
  ['/apis/apps/v1/namespaces/kube-system/daemonsets', SYSTEM_DAEMON_SET],
  [STORAGE_CLASSES, storageClass('standard', 'pd-standard', IN_TREE)],
  [STORAGE_CLASSES, storageClass('standard-rwo', 'pd-balanced', {}, true)],
  [STORAGE_CLASSES, storageClass('premium-rwo', 'pd-ssd')],
];

/** Creates what a new GKE cluster comes with. */
export async function seed(api: Api): Promise<void> {
  const waiting = { what: 'the system namespaces', timeoutMs: 60_000, signal: api.signal, intervalMs: 20 };
  await Promise.all(
    OBJECTS.map(([collection, object]) =>
      poll(waiting, () =>
        api.create(collection, object).then(
          () => undefined,
          (error) => unless(404)(error) ?? `${collection} is not there`,
        ),
      ),
    ),
  );
}
