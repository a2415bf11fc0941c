import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { desiredWorkloads } from '../../src/addons/sources/desired.js';
import type { Addon, Config } from '../../src/config/types.js';
import type { GketestEvent } from '../../src/events.js';
import { execute } from '../../src/execute/execute.js';
import type { Place } from '../../src/gcloud/clusters.js';
import type { Context } from '../../src/kube/context.js';
import { writeCredentials } from '../../src/kube/credentials.js';
import { Kube } from '../../src/kube/kube.js';
import { readContents } from '../../src/observe/contents.js';
import { planContents } from '../../src/plan/contents.js';
import { type Step, shownSteps } from '../../src/plan/step.js';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { bookkeepingCloud, machine, restClient, startRig } from '../sandbox/kubernetes/rig.js';
import { loopbackEnv } from '../support/loopback.js';
import { configMap } from './manifests.js';

export const VERSION = '1.33.5-gke.1200';

export type TestCluster = Awaited<ReturnType<typeof startCluster>>;

export function configWith(addons?: Record<string, Addon>, pools: Config['pools'] = {}): Config {
  return { pools: { 'default-pool': {}, ...pools }, ...(addons && { addons }) };
}

/** `db-1` is a node of pool `db`. Every pool but `main` is tainted. */
export function node(name: string, overrides: object = {}) {
  const [pool = ''] = name.split('-');
  const taints = pool === 'main' ? [] : [{ key: 'role', value: pool, effect: 'NoSchedule' as const }];
  return machine(name, { labels: { 'cloud.google.com/gke-nodepool': pool }, taints, ...overrides });
}

interface Deploying {
  account?: string;
  /** Added to the environment. */
  env?: NodeJS.ProcessEnv;
  autopilot?: boolean;
  signal?: AbortSignal;
  nodesReady?: Promise<unknown>;
}

/** A real control plane with no cloud around it. */
export async function startCluster(nodes: string[]) {
  const rig = await startRig();
  const plane = await rig.host.start({ id: 'workloads', version: VERSION, cloud: bookkeepingCloud().cloud });
  await plane.addMachines(nodes.map((name) => node(name)));
  const base = loopbackEnv(rig.folder);
  const { binFolder } = await ensureTools(['kubectl', 'helm'], { env: base, emit: () => undefined });
  const env = { ...base, PATH: binFolder + delimiter + base.PATH };
  const events: GketestEvent[] = [];
  const emit = (event: GketestEvent): void => void events.push(event);

  const site = { env, home: join(rig.folder, 'state'), contextPrefix: 'test', credentialEnv: {}, emit };

  /** Each account has a cluster folder of its own name. */
  async function contextAs(account: string): Promise<Context> {
    const ref = { project: 'p', location: 'us-east1-b', name: account };
    const server = `https://${plane.endpoint}`;
    await writeCredentials(site, ref, { server, rateLimit: { callsPerSecond: 100 } });
    const kube = new Kube(site, ref);
    // A fixed token, so that no gcloud is needed.
    const kubeconfig = {
      clusters: [{ name: 'it', cluster: { server, 'certificate-authority-data': plane.caCertificate } }],
      users: [{ name: 'it', user: { token: `${account}-token` } }],
      contexts: [{ name: kube.context, context: { cluster: 'it', user: 'it' } }],
    };
    writeFileSync(kube.kubeconfig, JSON.stringify(kubeconfig));
    return { kube, env, emit, signal: new AbortController().signal };
  }
  const ctx = await contextAs('admin');
  const api = restClient(plane);

  /** Stands in for the wait for nodes: a step that ends once `ready` has resolved. */
  function nodesStep(place: Place, ready: Promise<unknown>): Step {
    const name = `nodes-${randomUUID()}`;
    void ready.then(() => api.post('/api/v1/namespaces/default/configmaps', configMap(name)));
    const command = ['kubectl', 'wait', '--for=create', `configmap/${name}`, '--timeout=10m'];
    return { kind: 'kubectl', id: 'nodes', description: 'Wait for the nodes', place, command };
  }

  /** The part of a deploy that is inside the cluster, but for the role binding. */
  async function prepare(
    config: Config,
    { account = 'admin', autopilot = false, nodesReady, ...more }: Deploying,
  ) {
    if (account !== 'admin') await contextAs(account);
    const place = { name: account, location: 'us-east1-b', nodePools: [], autopilot: { enabled: autopilot } };
    const local = { env: { ...env, ...more.env }, emit, signal: more.signal ?? ctx.signal };
    const gcloud = { scope: { project: 'p' } };
    const session = { ...local, site: { ...site, env: local.env }, kubeSite: site, gcloud, account };
    const workloads = await desiredWorkloads(config, local);
    const contents = await readContents(session, place, config, workloads);
    const { steps } = planContents(place, config, workloads, { ...contents, binding: undefined }, ['nodes']);
    return { session, steps: nodesReady ? [nodesStep(place, nodesReady), ...steps] : steps };
  }

  return {
    plane,
    api,
    ctx,
    contextAs,
    events,
    stop: rig.stop,
    plan: async (config: Config) =>
      shownSteps((await prepare(config, {})).steps).map((step) => step.description),
    async install(config: Config, deploying: Deploying = {}): Promise<void> {
      const { session, steps } = await prepare(config, deploying);
      await execute(session, { steps });
    },
  };
}
