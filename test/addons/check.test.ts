import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { blockingBudgets } from '../../src/addons/health/budgets.js';
import { checkCluster } from '../../src/addons/health/check.js';
import { waitForPods } from '../../src/addons/health/pods.js';
import type { Config } from '../../src/config/types.js';
import { GketestError } from '../../src/errors.js';
import type { GketestEvent } from '../../src/events.js';
import { eventually } from '../support/eventually.js';
import { configWith, node, startCluster, type TestCluster, VERSION } from './cluster.js';
import { deployment, pod } from './manifests.js';

const PODS = '/api/v1/namespaces/default/pods';
const onDb = { nodeName: 'db-1', tolerations: [{ operator: 'Exists' }] };

let cluster: TestCluster;
beforeAll(async () => {
  cluster = await startCluster(['main-1', 'db-1']);
  const config = configWith(undefined, {
    db: { allowedPods: [{ app: 'agent', tier: 'node' }, 'scylla/cluster'] },
  });
  await cluster.install(config);
});
afterAll(() => cluster.stop());

async function problems(config?: Config, totalNodes = 1) {
  const result = await checkCluster(cluster.ctx, {
    pools: [{ name: 'db', version: VERSION, totalNodes }],
    config,
  });
  expect(result.ok).toBe(result.problems.length === 0);
  return result.problems.map(({ kind, object }) => `${kind} ${object.replace(/-\w{5}$/, '')}`);
}

describe('on Autopilot', () => {
  it("pools are not held to a size or a version, and GKE's own pods may wait for a node", async () => {
    const systemPods = '/api/v1/namespaces/kube-system/pods';
    await cluster.api.post(systemPods, pod('idle', { nodeSelector: { no: 'node' } }));
    const ctx = { ...cluster.ctx, autopilot: true };
    await waitForPods(ctx);
    const pools = [{ name: 'db', version: '1.99.0', totalNodes: 9 }];
    await eventually(async () =>
      expect(await checkCluster(ctx, { pools })).toEqual({ ok: true, problems: [] }),
    );
    expect(await problems()).toContain('pod-not-ready kube-system/idle');
    await cluster.api.delete(`${systemPods}/idle`);
  });
});

describe('a cluster, as it gets worse', () => {
  it("is healthy with GKE's own pods, allowed pods and completed ones", async () => {
    await cluster.api.post(PODS, pod('agent', onDb, { app: 'agent', tier: 'node', more: 'labels' }));
    await cluster.api.post(PODS, pod('member', onDb, { 'scylla/cluster': 'any' }));
    await cluster.api.post(PODS, pod('ended', { restartPolicy: 'Never' }));
    await waitForPods(cluster.ctx);
    await eventually(async () => expect(await problems()).toEqual([]));
  });

  it("lists a pod that matches half a label set, and a user's DaemonSet in kube-system", async () => {
    await cluster.api.post(PODS, pod('half', onDb, { app: 'agent' }));
    const daemonSet = { ...deployment('mine', { tolerations: onDb.tolerations }), kind: 'DaemonSet' };
    await cluster.ctx.kube.kubectl(['create', '--namespace=kube-system', '--filename=-'], {
      input: JSON.stringify(daemonSet),
    });
    await eventually(async () =>
      expect(await problems()).toEqual(['pod-not-allowed default/half', 'pod-not-allowed kube-system/mine']),
    );
  });

  it("is held to a config's allowedPods before the recorded ones", async () => {
    expect(await problems(configWith(undefined, { db: { allowedPods: ['app'] } }))).toEqual([
      'pod-not-allowed default/member',
    ]);
  });

  it('has only those budgets named that cover pods and allow no eviction', async () => {
    const budgets = '/apis/policy/v1/namespaces/default/poddisruptionbudgets';
    for (const [name, app, minAvailable] of [
      ['loose', 'agent', 1],
      ['empty', 'none', 1],
      ['tight', 'agent', 2],
    ]) {
      await cluster.api.post(budgets, {
        metadata: { name },
        spec: { minAvailable, selector: { matchLabels: { app } } },
      });
    }
    await eventually(async () => expect(await blockingBudgets(cluster.ctx)).toEqual(['default/tight']));
  });

  it('shows nodes, pods and events when pods do not come', async () => {
    await cluster.api.post(PODS, pod('homeless', { nodeSelector: { no: 'such' } }));
    await eventually(async () =>
      expect(JSON.stringify(await cluster.api.get('/api/v1/events'))).toContain('homeless'),
    );
    const deadline = new AbortController();
    const emit = ({ type }: GketestEvent): void => {
      if (type === 'step-progress') deadline.abort(new GketestError('timeout', 'Time is up.'));
    };
    await expect(waitForPods({ ...cluster.ctx, emit, signal: deadline.signal })).rejects.toMatchObject({
      code: 'timeout',
      message: expect.stringMatching(
        /Nodes:\n {2}db-1 .*Ready[\s\S]*Pods:\n {2}default\/homeless[\s\S]*FailedScheduling/,
      ),
    });
  });

  it('lists missing, unready and outdated nodes, and unready pods', async () => {
    await cluster.plane.addMachines([node('db-2', { version: '1.32.9-gke.100', readyAfterMs: 3_600_000 })]);
    expect(await problems(undefined, 3)).toEqual(
      expect.arrayContaining([
        'node-count db',
        'node-not-ready db-2',
        'node-version db-2',
        'pod-not-ready default/homeless',
      ]),
    );
  });
});
