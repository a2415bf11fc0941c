// Gives a cluster disks, and knows the truth about each.
import { base32 } from '../../../src/sandbox/ids.js';
import { kubeOf } from '../kube.js';
import { BY_DRIVER, ownLabels, seedDisk } from '../seeding.js';
import type { Stage } from '../stage.js';
import { type Cluster, NAME } from '../strangers.js';
import { claim, diskVolume, loadBalancer, storageClass } from '../workloads.js';

/**
 * - `theirs`: a user made it, brought it along or labelled it.
 * - `retained`, `scratch`: the driver made it for a volume whose policy is Retain, or Delete.
 * - `unknown`: the driver made it, and nothing can tell its policy.
 */
export type Truth = 'theirs' | 'retained' | 'scratch' | 'unknown';
export type Truths = Map<string, { truth: Truth; what: string }>;

const IN_DEFAULT = '/api/v1/namespaces/default';
const VOLUMES = '/api/v1/persistentvolumes';
const LONG_AGO = { creationTimestamp: '2024-01-01T00:00:00Z' };

/** Our cluster, made without gcloud. It expires in `hours`. */
export async function seedOurs(stage: Stage, controlPlane: boolean, hours: number): Promise<Cluster> {
  const { 'gketest-wait-for': _, ...reachable } = ownLabels('ours', hours);
  await stage.sandbox.seedCluster(NAME, {
    controlPlane,
    labels: controlPlane ? reachable : ownLabels('ours', hours),
  });
  return (await stage.ours()).clusters[0] as Cluster;
}

/** For a cluster without a Kubernetes API: the disks alone. */
export async function attachDisks(stage: Stage): Promise<Truths> {
  const { sandbox } = stage;
  const [cluster] = (await stage.ours()).clusters;
  const node = (await sandbox.state()).machines.find(
    (each) => each.cluster === NAME && each.project === 'sandbox',
  );
  const users = [`projects/sandbox/zones/${node?.zone}/instances/${node?.name}`];
  const made = { description: BY_DRIVER, labels: { 'cluster-id-gke-io': base32(cluster?.id ?? '') } };
  const truths: Truths = new Map();
  const add = async (what: string, truth: Truth, seed: object): Promise<void> => {
    if (!stage.has(what, 65)) return;
    const name = `data-${what.replaceAll(/\W/g, '-')}`;
    await seedDisk(sandbox, name, seed);
    truths.set(name, { truth, what });
  };
  await add('hand-made disk', 'theirs', { users });
  await add('older disk', 'theirs', { description: BY_DRIVER, users, ...LONG_AGO });
  await add('unread volume', 'unknown', { ...made, users });
  await add('unmounted volume', 'unknown', made);
  await add('earlier orphan', 'unknown', { description: BY_DRIVER, labels: ownLabels('earlier', -1) });
  return truths;
}

/** Volumes of each kind in a pod, and Services that make cloud resources. */
export async function mountVolumes(stage: Stage): Promise<Truths> {
  const { sandbox } = stage;
  const api = await kubeOf(stage, NAME);
  const truths: Truths = new Map();
  const claims: string[] = [];
  const provision = async (what: string, truth: Truth, more: object = {}): Promise<string> => {
    const name = `claim-${claims.length}`;
    claims.push(name);
    await api('POST', '/apis/storage.k8s.io/v1/storageclasses', storageClass(name, more));
    const { metadata } = await api('POST', `${IN_DEFAULT}/persistentvolumeclaims`, claim(name));
    truths.set(`pvc-${metadata.uid}`, { truth, what });
    return `pvc-${metadata.uid}`;
  };
  await stage.until('a node', async () => (await api('GET', '/api/v1/nodes')).items.length);
  await provision('Delete volume', 'scratch');
  if (stage.has('Retain volume', 80))
    await provision('Retain volume', 'retained', { reclaimPolicy: 'Retain' });
  const patched =
    stage.has('volume patched to Retain', 35) && (await provision('patched volume', 'retained'));
  if (stage.has('disk labelled to keep', 35))
    await provision('labelled disk', 'theirs', { parameters: { labels: 'gketest-keep=mine' } });
  const isBoundByHand = stage.has('hand-made disk', 70);
  if (isBoundByHand) {
    await seedDisk(sandbox, 'data-by-hand');
    truths.set('data-by-hand', { truth: 'theirs', what: 'hand-made disk' });
    await api('POST', VOLUMES, diskVolume('projects/sandbox/zones/us-east1-b/disks/data-by-hand'));
    const { spec, ...rest } = claim('by-hand') as { spec: object };
    const bound = { ...rest, spec: { ...spec, storageClassName: '', volumeName: 'by-hand' } };
    await api('POST', `${IN_DEFAULT}/persistentvolumeclaims`, bound);
    claims.push('by-hand');
  }
  const volumes = claims.map((name) => ({ name, persistentVolumeClaim: { claimName: name } }));
  const pod = { metadata: { name: 'db' }, spec: { containers: [{ name: 'db', image: 'db' }], volumes } };
  // A pod is refused until its namespace has a service account.
  await stage.until('a pod', () => api('POST', `${IN_DEFAULT}/pods`, pod).catch(() => false));
  const hasServices = stage.has('load balancer and endpoint group', 40);
  if (hasServices) {
    const annotations = { 'cloud.google.com/neg': '{"exposed_ports":{"80":{}}}' };
    const grouped = { metadata: { name: 'grouped', annotations }, spec: { ports: [{ port: 80 }] } };
    for (const service of [loadBalancer('web'), grouped])
      await api('POST', `${IN_DEFAULT}/services`, service);
    await stage.until('the Services', async () =>
      /neg-status.*"ingress"/.test(JSON.stringify(await api('GET', `${IN_DEFAULT}/services`))),
    );
  }
  await stage.until('the disks to be attached', async () => {
    const { disks } = await stage.ours();
    return disks.filter(({ users }) => users.length > 0).length === claims.length;
  });
  if (patched)
    await api('PATCH', `${VOLUMES}/${patched}`, { spec: { persistentVolumeReclaimPolicy: 'Retain' } });
  return truths;
}
