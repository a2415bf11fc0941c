import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Context } from '../../src/addons/context.js';
import type { Addon, Config } from '../../src/config/types.js';
import type { GketestEvent } from '../../src/events.js';
import { writeCredentials } from '../../src/kube/credentials.js';
import { Kube } from '../../src/kube/kube.js';
import { ensureTools } from '../../src/sandbox/tools/ensure.js';
import { bookkeepingCloud, machine, restClient, startRig } from '../sandbox/kubernetes/rig.js';
import { loopbackEnv } from '../support/loopback.js';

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

  async function contextAs(account: string): Promise<Context> {
    const site = { env, home: join(rig.folder, 'state'), contextPrefix: 'test', credentialEnv: {}, emit };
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
  return { plane, api: restClient(plane), ctx: await contextAs('admin'), contextAs, events, stop: rig.stop };
}
