// What a cluster holds that may outlive it. Only its Kubernetes API knows, so this is read before the delete.
import * as z from 'zod';
import { messageOf } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Kube } from '../kube/kube.js';
import type { Balancer, Inventory, Volume } from '../model/belongings.js';
import { connectIfPossible } from '../model/connect.js';
import { jsonAs } from '../model/json.js';
import type { Leftover } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { poll, withDeadline } from '../process/wait.js';

export interface KubeItem {
  kind: string;
  metadata: {
    name: string;
    uid: string;
    namespace?: string;
    annotations?: Record<string, string>;
    finalizers?: string[];
  };
  spec: {
    type?: string;
    claimRef?: { uid?: string };
    persistentVolumeReclaimPolicy?: string;
    csi?: { driver: string; volumeHandle: string };
    gcePersistentDisk?: { pdName: string };
  };
}

const FIRST_TRY_MS = 20_000;
const PATIENCE_MS = 45_000;
const DISK_DRIVER = 'pd.csi.storage.gke.io';
const DISK_HANDLE = /^projects\/([^/]+)\/(?:zones|regions)\/([^/]+)\/disks\/([^/]+)$/;
const UNSPECIFIED = 'UNSPECIFIED';
const CLOUD_FINALIZER =
  /^(service\.kubernetes\.io\/load-balancer-cleanup|gke\.networking\.io\/|networking\.gke\.io\/)/;

const negStatus = z.object({
  network_endpoint_groups: z.record(z.string(), z.string()),
  zones: z.array(z.string()),
});

/** Nothing if the API does not answer. It gets more than the first try only if `matters` says so. */
export async function takeInventory(
  session: Session,
  cluster: Cluster,
  matters: () => Promise<boolean>,
): Promise<Inventory | undefined> {
  const kube = cluster.status === 'PROVISIONING' ? undefined : await connectIfPossible(session, cluster);
  if (!kube) return undefined;
  let inventory: Inventory | undefined;
  let timeoutMs = FIRST_TRY_MS;
  const what = 'its Kubernetes API';
  await poll({ what, timeoutMs: PATIENCE_MS, signal: session.signal, intervalMs: 500 }, async (signal) => {
    try {
      inventory = await withDeadline({ timeoutMs, signal, waitingFor: () => what }, (inner) =>
        readInventory(kube, session.gcloud.scope.project, inner),
      );
      return undefined;
    } catch (error) {
      if (signal.aborted || !(await matters())) throw error;
      timeoutMs = PATIENCE_MS;
      return messageOf(error);
    }
  }).catch((error: unknown) => {
    session.signal.throwIfAborted();
    const cause = messageOf(error).replace(/\s*\n\s*/g, ' ');
    const message = `Going on without knowing the volumes and load balancers of ${cluster.name}: ${cause}`;
    session.emit({ type: 'note', message });
  });
  return inventory;
}

/** One call for all three kinds, since calls are paced. */
export async function readInventory(kube: Kube, project: string, signal: AbortSignal): Promise<Inventory> {
  const args = [
    'get',
    'persistentvolumes,services,ingresses.networking.k8s.io',
    '--all-namespaces',
    '--output=json',
  ];
  return inventoryOf(JSON.parse(await kube.kubectl(args, { signal, retry: true })).items, project);
}

export function inventoryOf(items: KubeItem[], project: string): Inventory {
  return {
    volumes: items.flatMap((item) => volumeOf(item, project) ?? []),
    balancers: items.flatMap((item) => balancerOf(item) ?? []),
    stores: items.flatMap((item) => storeOf(item, project) ?? []),
  };
}

/** Restoring a backup copies the annotation, but a provisioner also names a volume after its first claim. */
function isProvisioned({ metadata: { name, annotations = {} }, spec }: KubeItem): boolean {
  return 'pv.kubernetes.io/provisioned-by' in annotations && name.endsWith(`-${spec.claimRef?.uid}`);
}

function volumeOf(item: KubeItem, project: string): Volume | undefined {
  const { csi, gcePersistentDisk, persistentVolumeReclaimPolicy } = item.spec;
  const handle = csi?.driver === DISK_DRIVER ? csi.volumeHandle : '';
  const [, owner = project, location, name = gcePersistentDisk?.pdName] = DISK_HANDLE.exec(handle) ?? [];
  if (!name || ![project, UNSPECIFIED].includes(owner)) return undefined;
  const reclaimed = persistentVolumeReclaimPolicy === 'Delete' ? 'delete' : 'retain';
  return {
    name: item.metadata.name,
    disk: { name, location: location === UNSPECIFIED ? undefined : location },
    policy: isProvisioned(item) && name.endsWith(item.metadata.name) ? reclaimed : 'static',
  };
}

function storeOf(item: KubeItem, project: string): Leftover | undefined {
  const { driver = '', volumeHandle = '' } = item.spec.csi ?? {};
  if (driver === DISK_DRIVER || !/\.(gke|netapp)\.io$/.test(driver) || !isProvisioned(item)) return undefined;
  const made = `${driver} made it for volume ${item.metadata.name}, and gketest does not delete it`;
  const [, location, name] = /^modeInstance\/([^/]+)\/([^/]+)\//.exec(volumeHandle) ?? [];
  if (!location || !name) return { kind: 'volume', name: volumeHandle, location: 'global', reason: made };
  const command = `gcloud filestore instances delete ${name} --location=${location} --project=${project}`;
  return { kind: 'filestore-instance', name, location, reason: `${made}. To delete it: ${command}` };
}

/** GKE gives nearly every Service the annotation that asks for endpoint groups, so only the status counts. */
function balancerOf({ kind, metadata, spec }: KubeItem): Balancer | undefined {
  const { name, uid, namespace = 'default', finalizers = [], annotations = {} } = metadata;
  const { network_endpoint_groups: groups = {}, zones = [] } =
    jsonAs(negStatus, annotations['cloud.google.com/neg-status']) ?? {};
  const endpointGroups = Object.values(groups).flatMap((group) =>
    zones.map((location) => ({ name: group, location })),
  );
  // GKE's own default backend loses its groups with the last Ingress.
  const hasGroups = endpointGroups.length > 0 && namespace !== 'kube-system';
  if (kind !== 'Ingress' && spec.type !== 'LoadBalancer' && !hasGroups) return undefined;
  const held = finalizers.some((finalizer) => CLOUD_FINALIZER.test(finalizer));
  return { object: `${kind.toLowerCase()}/${name}`, namespace, uid, held, endpointGroups };
}
