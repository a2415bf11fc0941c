import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type RunResult, run } from '../../../src/process/run.js';
import { exchange } from '../../../src/sandbox/kubernetes/api/https.js';
import type { Cloud, ControlPlane, Machine } from '../../../src/sandbox/kubernetes/contract.js';
import { createKubernetesHost } from '../../../src/sandbox/kubernetes/host.js';
import { ensureTools } from '../../../src/sandbox/tools/ensure.js';
import { loopbackEnv } from '../../support/loopback.js';
import { makeScratch, removeScratch } from '../../support/scratch.js';

const ACCOUNTS: Record<string, { user: string; admin: boolean; mayBindRoles: boolean }> = {
  'admin-token': { user: 'admin@example.com', admin: true, mayBindRoles: true },
  'developer-token': { user: 'developer@example.com', admin: true, mayBindRoles: false },
  'guest-token': { user: 'guest@example.com', admin: false, mayBindRoles: false },
};

/** A machine whose pool is the part of its name before the dash. */
export function machine(name: string, overrides: Partial<Machine> = {}): Machine {
  return {
    name,
    providerId: `gce://p/us-east1-b/${name}`,
    labels: { pool: name.split('-')[0] ?? '', 'topology.kubernetes.io/zone': 'us-east1-b' },
    taints: [],
    cpus: 2,
    memoryGb: 8,
    gpus: 0,
    version: '1.33.5-gke.1200',
    osImage: 'Container-Optimized OS from Google',
    readyAfterMs: 0,
    ...overrides,
  };
}

/** A cloud that only keeps books. */
export function bookkeepingCloud() {
  const disks = new Map<string, Parameters<Cloud['createDisk']>[0] & { users: string[] }>();
  const balancers = new Set<string>();
  const cloud: Cloud = {
    createDisk(disk) {
      const handle = `projects/p/${disk.regional ? 'regions/us-east1' : `zones/${disk.zone}`}/disks/${disk.name}`;
      disks.set(handle, { ...disk, users: [] });
      return handle;
    },
    deleteDisk: (handle) => void disks.delete(handle),
    setDiskUsers: (handle, users) => void Object.assign(disks.get(handle) ?? {}, { users }),
    createLoadBalancer: ({ uid }) => `127.4.0.${balancers.add(uid).size}`,
    deleteLoadBalancer: (uid) => void balancers.delete(uid),
    createEndpointGroups: () => [],
    deleteEndpointGroups: () => {},
    createFilestore: (name) => name,
    deleteFilestore: () => {},
  };
  return { cloud, disks, balancers };
}

/** Plain HTTPS, since a kubectl for every look would cost most of the tests' time. */
export function restClient(
  { endpoint, caCertificate }: Pick<ControlPlane, 'endpoint' | 'caCertificate'>,
  token = 'admin-token',
) {
  const target = { port: Number(endpoint.split(':')[1]), ca: Buffer.from(caCertificate, 'base64') };
  const call = async (method: string, path: string, body?: object) => {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    const { status, text } = await exchange({ ...target, method, path, headers }, body);
    return { status, body: JSON.parse(text) };
  };
  const succeed = async (method: string, path: string, body?: object) => {
    const reply = await call(method, path, body);
    if (reply.status >= 300) throw new Error(reply.body.message);
    return reply.body;
  };
  return {
    call,
    get: (path: string) => succeed('GET', path),
    post: (path: string, body: object) => succeed('POST', path, body),
    patch: (path: string, body: object) => succeed('PATCH', path, body),
    delete: (path: string) => succeed('DELETE', path),
  };
}

export async function startRig() {
  const folder = makeScratch();
  const env = loopbackEnv(folder);
  const names = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler', 'kubectl'] as const;
  const { paths } = await ensureTools([...names], { env, emit: () => undefined });
  const hostFolder = join(folder, 'host');
  const host = createKubernetesHost({
    folder: hostFolder,
    programs: paths,
    authenticate: (token) => ACCOUNTS[token],
  });
  return {
    host,
    folder,
    hostFolder,
    programs: paths,
    async kubectl({ endpoint, caCertificate }: ControlPlane, args: string[]): Promise<RunResult> {
      const cluster = { server: `https://${endpoint}`, 'certificate-authority-data': caCertificate };
      const kubeconfig = {
        clusters: [{ name: 'it', cluster }],
        users: [{ name: 'it', user: { token: 'admin-token' } }],
        contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
        'current-context': 'it',
      };
      // A file for each call, since calls run side by side.
      const KUBECONFIG = join(await mkdtemp(join(folder, 'kubectl-')), 'config');
      await writeFile(KUBECONFIG, JSON.stringify(kubeconfig));
      return run([paths.kubectl, ...args], { env: { ...env, KUBECONFIG } });
    },
    async stop(): Promise<void> {
      await host.stop();
      await removeScratch(folder);
    },
  };
}
