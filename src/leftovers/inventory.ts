// What a cluster holds that may outlive it. Only its Kubernetes API knows, so this is read before the delete.
import { messageOf } from '../errors.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Kube } from '../kube/kube.js';
import { connectIfPossible } from '../model/connect.js';
import type { Session } from '../model/session.js';
import { ahead, sleep, withDeadline } from '../process/wait.js';

export interface Volume {
  name: string;
  /** A regional disk has its region. An old in-tree volume names no location. */
  disk: { name: string; location: string | undefined };
  /** `static`: somebody bound a disk that was already there. */
  policy: 'delete' | 'retain' | 'static';
}

/** A LoadBalancer Service or an Ingress. */
export interface Balancer {
  kind: 'service' | 'ingress';
  namespace: string;
  name: string;
  uid: string;
  finalizers: string[];
}

export interface Inventory {
  kube: Kube;
  volumes: Volume[];
  balancers: Balancer[];
}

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
    persistentVolumeReclaimPolicy?: string;
    csi?: { driver: string; volumeHandle: string };
    gcePersistentDisk?: { pdName: string };
  };
}

const KINDS = 'persistentvolumes,services,ingresses.networking.k8s.io';
const DISK_HANDLE = /^projects\/([^/]+)\/(?:zones|regions)\/([^/]+)\/disks\/([^/]+)$/;
const UNSPECIFIED = 'UNSPECIFIED';
const PROBE_AFTER_MS = 1000;

/** Nothing if the API does not answer: that must not hold up the delete. */
export async function takeInventory(
  session: Session,
  cluster: Cluster,
  timeoutMs: number,
): Promise<Inventory | undefined> {
  if (cluster.status === 'PROVISIONING') return undefined;
  try {
    const kube = await connectIfPossible(session, cluster);
    if (!kube) return undefined;
    const deadline = { timeoutMs, signal: session.signal, waitingFor: (): string => 'its Kubernetes API' };
    const items = await withDeadline(deadline, (signal) =>
      Promise.race([readItems(kube, signal), ahead(failIfDown(kube, signal))]),
    );
    return { kube, volumes: volumesIn(items, session.gcloud.scope.project), balancers: balancersIn(items) };
  } catch (error) {
    session.signal.throwIfAborted();
    const [cause] = messageOf(error).split('\n');
    const message = `Going on without knowing the volumes and load balancers of ${cluster.name}: ${cause}`;
    session.emit({ type: 'note', message });
    return undefined;
  }
}

/** One call for all three kinds, since calls are paced. */
export async function readItems(kube: Kube, signal: AbortSignal): Promise<KubeItem[]> {
  const args = ['get', KINDS, '--all-namespaces', '--output=json'];
  return JSON.parse(await kube.kubectl(args, { signal, retry: true })).items;
}

/** Tells a dead API from a slow one, which is worth waiting for. */
async function failIfDown(kube: Kube, signal: AbortSignal): Promise<never> {
  do await sleep(PROBE_AFTER_MS, signal);
  while (await kube.probe(signal));
  throw new Error('Its Kubernetes API does not answer.');
}

export function volumesIn(items: KubeItem[], project: string): Volume[] {
  return items.flatMap(({ kind, metadata, spec }): Volume[] => {
    const handle = spec.csi?.driver === 'pd.csi.storage.gke.io' ? spec.csi.volumeHandle : '';
    const [, owner = project, location, name = spec.gcePersistentDisk?.pdName] =
      DISK_HANDLE.exec(handle) ?? [];
    if (kind !== 'PersistentVolume' || !name) return [];
    // Restoring a backup copies the annotation, but a provisioner also names the disk after its volume.
    const provisioned =
      metadata.annotations?.['pv.kubernetes.io/provisioned-by'] !== undefined &&
      name.endsWith(metadata.name) &&
      [project, UNSPECIFIED].includes(owner);
    const reclaimed = spec.persistentVolumeReclaimPolicy === 'Delete' ? 'delete' : 'retain';
    const disk = { name, location: location === UNSPECIFIED ? undefined : location };
    return [{ name: metadata.name, disk, policy: provisioned ? reclaimed : 'static' }];
  });
}

export function balancersIn(items: KubeItem[]): Balancer[] {
  return items
    .filter(({ kind, spec }) => kind === 'Ingress' || (kind === 'Service' && spec.type === 'LoadBalancer'))
    .map(({ kind, metadata: { name, uid, namespace = 'default', finalizers = [] } }) => ({
      kind: kind === 'Ingress' ? 'ingress' : 'service',
      namespace,
      name,
      uid,
      finalizers,
    }));
}
