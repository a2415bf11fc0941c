import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Node, Pod } from '../../../src/sandbox/kubernetes/api/objects.js';
import type { ControlPlane } from '../../../src/sandbox/kubernetes/contract.js';
import { eventually } from '../../support/eventually.js';
import { bookkeepingCloud, machine, restClient, startRig } from './rig.js';

const CORE = '/api/v1/namespaces/default';
const { cloud, disks, balancers } = bookkeepingCloud();
let rig: Awaited<ReturnType<typeof startRig>>;
let plane: ControlPlane;
let api: ReturnType<typeof restClient>;

beforeAll(async () => {
  rig = await startRig();
  plane = await rig.host.start({ id: 'simulated', version: '1.34.1-gke.100', cloud });
  api = restClient(plane);
  await plane.addMachines([machine('main-1')]);
});
afterAll(() => rig?.stop());

const podSpec = (spec = {}) => ({
  containers: [{ name: 'app', image: 'app:1' }],
  nodeSelector: { pool: 'main' },
  ...spec,
});
const simulate = (fate: string) => ({ annotations: { 'sandbox.gketest/simulate': fate } });
const addPod = (name: string, spec = {}, metadata = {}) =>
  api.post(`${CORE}/pods`, { metadata: { name, ...metadata }, spec: podSpec(spec) });
const isReady = ({ status }: Pod | Node) =>
  status.conditions?.find(({ type }) => type === 'Ready')?.status === 'True';
const readyPods = async (app: string): Promise<Pod[]> =>
  (await api.get(`${CORE}/pods?labelSelector=app%3D${app}`)).items.filter(isReady);
const podsOn = async (node: string): Promise<Pod[]> =>
  (await api.get(`/api/v1/pods?fieldSelector=spec.nodeName%3D${node}`)).items;
const becomes = (path: string, shape: object) =>
  eventually(async () => {
    const object = await api.get(path);
    expect(object).toMatchObject(shape);
    return object;
  });
const vanishes = (path: string) =>
  eventually(async () => expect((await api.call('GET', path)).status).toBe(404));

function addDeployment(app: string, replicas: number, spec: object) {
  const template = { metadata: { labels: { app } }, spec: podSpec(spec) };
  return api.post('/apis/apps/v1/namespaces/default/deployments', {
    metadata: { name: app },
    spec: { replicas, selector: { matchLabels: { app } }, template },
  });
}

describe.concurrent('nodes', () => {
  test("a node has GKE's allocatable resources and system pods", async () => {
    expect(await api.get('/api/v1/nodes/main-1')).toMatchObject({
      spec: { providerID: 'gce://p/us-east1-b/main-1' },
      status: { allocatable: { cpu: '1930m' }, nodeInfo: { kubeletVersion: 'v1.33.5-gke.1200' } },
    });
    await eventually(async () => {
      const system = (await podsOn('main-1')).filter((pod) => pod.metadata.namespace === 'kube-system');
      const owners = system.filter(isReady).map((pod) => pod.metadata.ownerReferences?.[0]?.kind);
      expect(owners).toEqual(['Node', 'DaemonSet']);
    });
  });

  test('a node is tainted until it has booted, and then runs pods', async () => {
    await plane.addMachines([
      machine('never-1', { readyAfterMs: 1e9 }),
      machine('slow-1', { readyAfterMs: 300 }),
    ]);
    await addPod('after-boot', { nodeSelector: { pool: 'slow' } });
    await becomes(`${CORE}/pods/after-boot`, { status: { phase: 'Running' } });
    const booting = await api.get('/api/v1/nodes/never-1');
    expect(isReady(booting)).toBe(false);
    expect(booting.spec.taints).toMatchObject([{ key: 'node.kubernetes.io/not-ready' }]);
  });

  test('a lost machine leaves an unreachable Node, until one of the same name replaces it', async () => {
    await plane.addMachines([machine('lost-1')]);
    await plane.removeMachine('lost-1', { keepNode: true });
    const unreachable = { key: 'node.kubernetes.io/unreachable' };
    const lost = await becomes('/api/v1/nodes/lost-1', { spec: { taints: [unreachable, unreachable] } });
    expect(isReady(lost)).toBe(false);
    await plane.addMachines([machine('lost-1')]);
    const next = await api.get('/api/v1/nodes/lost-1');
    expect(isReady(next)).toBe(true);
    expect(next.metadata.uid).not.toBe(lost.metadata.uid);
  });

  test("a machine's labels and taints change in place, and the user's own stay", async () => {
    const taint = (key: string) => ({ key, value: 'x', effect: 'NoSchedule' as const });
    await plane.addMachines([machine('edited-1', { labels: { old: 'x' }, taints: [taint('old')] })]);
    const { metadata } = await api.patch('/api/v1/nodes/edited-1', {
      metadata: { labels: { mine: 'x' } },
      spec: { taints: [taint('old'), taint('mine')] },
    });
    await plane.updateMachines([machine('edited-1', { labels: { new: 'x' }, taints: [taint('new')] })]);
    const node = await api.get('/api/v1/nodes/edited-1');
    expect(node.metadata).toMatchObject({ uid: metadata.uid, labels: { new: 'x', mine: 'x' } });
    expect(node.metadata.labels).not.toHaveProperty('old');
    expect(node.spec.taints).toEqual([taint('new'), taint('mine')]);
  });

  test('a drain waits on a disruption budget, and ends once the pods can move', async () => {
    await plane.addMachines([machine('guarded-1')]);
    await addDeployment('guarded', 2, { nodeSelector: { pool: 'guarded' } });
    const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
    const spec = { minAvailable: 1, selector: { matchLabels: { app: 'guarded' } } };
    await api.post(budgets, { metadata: { name: 'guarded' }, spec });
    await becomes(`${budgets}/guarded`, { status: { disruptionsAllowed: 1 } });
    const homes = async () => (await readyPods('guarded')).map((pod) => pod.spec.nodeName);

    await plane.drain('guarded-1', { timeoutMs: 1000 });
    expect(await homes()).toContain('guarded-1');

    await plane.addMachines([machine('guarded-2')]);
    await plane.drain('guarded-1', { timeoutMs: 200_000 });
    expect(await homes()).not.toContain('guarded-1');
    await plane.removeMachine('guarded-1');
    await eventually(async () => expect(await homes()).toEqual(['guarded-2', 'guarded-2']));
    await eventually(async () => expect(await podsOn('guarded-1')).toEqual([]));
  });

  test('as many nodes are wanted as make the pending pods run', async () => {
    const containers = [{ name: 'app', image: 'app:1', resources: { requests: { cpu: '800m' } } }];
    await addDeployment('hungry', 5, { nodeSelector: { pool: 'grown' }, containers });
    await eventually(() => expect(plane.nodesWanted(machine('grown-0'))).toBe(3));
    await plane.addMachines([1, 2, 3].map((n) => machine(`grown-${n}`, { readyAfterMs: 200 })));
    expect(plane.nodesWanted(machine('grown-0'))).toBe(0);
    await eventually(async () => expect(await readyPods('hungry')).toHaveLength(5));
  });
});

describe.concurrent('pods', () => {
  test('a pod runs after its init containers, has logs but no shell, and can be deleted', async () => {
    await addPod('web', { initContainers: [{ name: 'setup', image: 'setup:1' }] });
    const initContainerStatuses = [{ state: { terminated: { exitCode: 0 } } }];
    const pod = await becomes(`${CORE}/pods/web`, { status: { phase: 'Running', initContainerStatuses } });
    expect(pod.status.podIP).toMatch(/^127\./);
    expect((await rig.kubectl(plane, ['logs', 'web'])).stdout).toContain('app started from app:1');
    expect((await rig.kubectl(plane, ['exec', 'web', '--', 'true'])).stderr).toContain('runs no containers');
    await api.delete(`${CORE}/pods/web`);
    await vanishes(`${CORE}/pods/web`);
  });

  test.for([
    ['completes', {}, { succeeded: 1 }],
    ['fails', simulate('crash'), { failed: 1 }],
  ] as const)('a Job %s', async ([name, metadata, status]) => {
    const jobs = '/apis/batch/v1/namespaces/default/jobs';
    const template = { metadata, spec: podSpec({ restartPolicy: 'Never' }) };
    await api.post(jobs, { metadata: { name }, spec: { backoffLimit: 0, template } });
    await becomes(`${jobs}/${name}`, { status });
  });

  test('a missing image backs off with a warning, until it is corrected', async () => {
    await addPod('typo', { containers: [{ name: 'app', image: 'does-not-exist:1' }] });
    const containerStatuses = [{ state: { waiting: { reason: 'ImagePullBackOff' } } }];
    await becomes(`${CORE}/pods/typo`, { status: { phase: 'Pending', containerStatuses } });
    const events = await api.get(`${CORE}/events?fieldSelector=involvedObject.name%3Dtypo,reason%3DFailed`);
    expect(events.items).toMatchObject([
      { type: 'Warning', message: expect.stringContaining('does-not-exist:1') },
    ]);
    await rig.kubectl(plane, ['set', 'image', 'pod/typo', 'app=app:1']);
    await becomes(`${CORE}/pods/typo`, { status: { phase: 'Running' } });
  });

  test('an annotation makes a running pod crash in a loop', async () => {
    await addPod('fragile');
    await becomes(`${CORE}/pods/fragile`, { status: { phase: 'Running' } });
    await api.patch(`${CORE}/pods/fragile`, { metadata: simulate('crash') });
    const containerStatuses = [{ state: { waiting: { reason: 'CrashLoopBackOff' } } }];
    expect(isReady(await becomes(`${CORE}/pods/fragile`, { status: { containerStatuses } }))).toBe(false);
    expect((await rig.kubectl(plane, ['logs', 'fragile', '--previous'])).stdout).toContain(
      'exited with code 1',
    );
  });
});

describe.concurrent('cloud resources', () => {
  async function boundDisk(name: string, storageClassName?: string, consumer?: () => Promise<unknown>) {
    const spec = {
      storageClassName,
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '5G' } },
    };
    await api.post(`${CORE}/persistentvolumeclaims`, { metadata: { name }, spec });
    await consumer?.();
    const claim = await becomes(`${CORE}/persistentvolumeclaims/${name}`, { status: { phase: 'Bound' } });
    const volume = `/api/v1/persistentvolumes/pvc-${claim.metadata.uid}`;
    return { volume, handle: (await api.get(volume)).spec.csi.volumeHandle };
  }

  test("the default class makes a disk in its pod's zone, attaches it, and deletes it with the claim", async () => {
    const labels = { pool: 'far', 'topology.kubernetes.io/zone': 'us-east1-d' };
    await plane.addMachines([machine('far-1', { labels })]);
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
    const { volume, handle } = await boundDisk('data', undefined, () =>
      addPod('database', { volumes, nodeSelector: { pool: 'far' } }),
    );
    await eventually(() =>
      expect(disks.get(handle)).toMatchObject({ zone: 'us-east1-d', sizeGb: 5, users: ['far-1'] }),
    );
    await api.delete(`${CORE}/pods/database`);
    await eventually(() => expect(disks.get(handle)?.users).toEqual([]));
    await api.delete(`${CORE}/persistentvolumeclaims/data`);
    await vanishes(volume);
    expect(disks.has(handle)).toBe(false);
  });

  test('the standard class makes a disk with no pod', async () => {
    expect(disks.has((await boundDisk('eager', 'standard')).handle)).toBe(true);
  });

  test('a retained regional disk has its labels and outlives its claim', async () => {
    await api.post('/apis/storage.k8s.io/v1/storageclasses', {
      metadata: { name: 'kept' },
      provisioner: 'pd.csi.storage.gke.io',
      reclaimPolicy: 'Retain',
      parameters: { 'replication-type': 'regional-pd', labels: 'team=db, tier=gold' },
    });
    const { volume, handle } = await boundDisk('kept', 'kept');
    await api.delete(`${CORE}/persistentvolumeclaims/kept`);
    await becomes(volume, { status: { phase: 'Released' } });
    expect(disks.get(handle)).toMatchObject({ regional: true, labels: { team: 'db', tier: 'gold' } });
  });

  test('a LoadBalancer Service gets an address, and goes only after its balancer', async () => {
    await api.post(`${CORE}/services`, {
      metadata: { name: 'front' },
      spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
    });
    const { metadata } = await becomes(`${CORE}/services/front`, {
      metadata: { finalizers: ['service.kubernetes.io/load-balancer-cleanup'] },
      status: { loadBalancer: { ingress: [{ ip: '127.4.0.1' }] } },
    });
    expect([...balancers]).toEqual([metadata.uid]);
    await api.delete(`${CORE}/services/front`);
    await vanishes(`${CORE}/services/front`);
    expect(balancers.size).toBe(0);
  });
});

test('a burst of machines all turn Ready, and those past the hundredth go without system pods', async () => {
  await plane.addMachines(Array.from({ length: 101 }, (_, n) => machine(`burst-${n}`, { readyAfterMs: 1 })));
  await eventually(async () => {
    const nodes: Node[] = (await api.get('/api/v1/nodes?labelSelector=pool%3Dburst')).items;
    expect(nodes.filter((node) => isReady(node) && !node.spec.taints)).toHaveLength(101);
  });
  await eventually(async () => expect((await podsOn('burst-80')).filter(isReady)).toHaveLength(2));
  expect(await podsOn('burst-100')).toEqual([]);
});
