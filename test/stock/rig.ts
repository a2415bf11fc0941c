// A stock on the sandbox, and machines that have nothing in common but the cloud.
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Agent, fetch } from 'undici';
import { expect } from 'vitest';
import { resolveConfig } from '../../src/config/load.js';
import { specOf } from '../../src/observe/stock.js';
import { eventually } from '../support/eventually.js';
import { liveCluster } from '../support/outcomes.js';

const CONFIG_MAPS = '/api/v1/namespaces/gketest-system/configmaps';

/** What a machine's kubectl or gcloud does at the first call whose arguments match a shell pattern. */
const TRAPS = {
  before: 'hold; exec "$program" "$@"',
  after: '"$program" "$@"; code=$?; hold; exit $code',
  'lose-reply': '"$program" "$@" > /dev/null; echo "read: connection reset by peer" >&2; exit 1',
};

/** A runner with an empty home. `reached` resolves once its trap holds a call, and `release` lets that go on. */
export function machine(sandbox, trap = undefined) {
  const folder = mkdtempSync(join(sandbox.folder, 'machine-'));
  const env = {
    ...sandbox.cloudEnv,
    GKETEST_SANDBOX: undefined,
    GKETEST_HOME: join(folder, 'home'),
    KUBECONFIG: join(folder, 'kubeconfig'),
    PATH: `${folder}${delimiter}${sandbox.cloudEnv.PATH}`,
  };
  if (trap) {
    const [program, pattern, how] = trap;
    const script = `#!/bin/sh
PATH=\${PATH#*:} program=${program}
hold() { until [ -e '${folder}/go' ] || [ ! -e '${folder}' ]; do : > '${folder}/held'; sleep 0.1; done; }
case "$*" in ${pattern}) if mkdir '${folder}/sprung' 2> /dev/null; then ${TRAPS[how]}; fi ;; esac
exec "$program" "$@"`;
    writeFileSync(join(folder, program), script, { mode: 0o755 });
  }
  const gketest = (args, more = {}) => sandbox.gketest(args, { env: { ...env, ...more } });
  return {
    env,
    gketest,
    async json(args, exitCode = 0) {
      const result = await gketest([...args, '--json']);
      expect(result.exitCode, result.stderr).toBe(exitCode);
      return { ...JSON.parse(result.stdout), stderr: result.stderr };
    },
    reached: () => eventually(() => existsSync(join(folder, 'held'))),
    release: () => writeFileSync(join(folder, 'go'), ''),
  };
}

/** A call to a cluster's Kubernetes API. A body with PATCH is merged. */
export async function kube(sandbox, name, method, path, body = undefined) {
  const { endpoint, masterAuth } = await liveCluster(sandbox, name);
  const dispatcher = new Agent({ connect: { ca: Buffer.from(masterAuth.clusterCaCertificate, 'base64') } });
  const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
  const headers = { authorization: `Bearer ${sandbox.token}`, 'content-type': type };
  const response = await fetch(`https://${endpoint}${path}`, {
    method,
    headers,
    dispatcher,
    body: JSON.stringify(body),
  });
  const reply = await response.json();
  await dispatcher.close();
  if (!response.ok) throw new Error(reply.message);
  return reply;
}

export async function claimIn(sandbox, name, method = 'GET', data = undefined) {
  return (await kube(sandbox, name, method, `${CONFIG_MAPS}/claim`, data && { data })).data;
}

/** Puts clusters in a stock without gcloud. Gives the arguments for its config. */
export async function seedStock(sandbox, stock, names) {
  const config = { location: 'us-east1-b', holdVersions: false, stock: { name: stock } };
  const labels = {
    'gketest-format': '1',
    'gketest-expires': String(Math.floor(Date.now() / 1000) + 36_000),
    'gketest-owner': 'filler',
    'gketest-stock': stock,
    'gketest-spec': await specOf(
      { site: { env: sandbox.cloudEnv } },
      await resolveConfig(config, { env: {} }),
    ),
  };
  const seed = async (name) => {
    await sandbox.seedCluster(name, {
      controlPlane: true,
      labels: { ...labels, 'gketest-run': `run-${name}` },
    });
    await eventually(async () => {
      const [node] = (await kube(sandbox, name, 'GET', '/api/v1/nodes')).items;
      const ready = node?.status.conditions?.some(
        ({ type, status }) => type === 'Ready' && status === 'True',
      );
      return ready && !node.spec.taints?.length;
    });
    await kube(sandbox, name, 'POST', '/api/v1/namespaces', { metadata: { name: 'gketest-system' } });
    const data = { holder: 'free', nodes: 'default-pool=1' };
    await kube(sandbox, name, 'POST', CONFIG_MAPS, { metadata: { name: 'claim' }, data });
  };
  await Promise.all(names.map(seed));
  mkdirSync(join(sandbox.folder, 'stocks'), { recursive: true });
  writeFileSync(join(sandbox.folder, 'stocks', `${stock}.json`), JSON.stringify(config));
  return ['-f', `stocks/${stock}.json`];
}

/** The clusters that are not being deleted. */
export async function living(sandbox) {
  const { clusters } = await sandbox.state();
  return clusters.flatMap(({ name, status }) => (status === 'STOPPING' ? [] : name)).sort();
}

export async function deleteAll(sandbox) {
  await sandbox.clearFaults();
  for (const name of await living(sandbox)) {
    const { location } = await liveCluster(sandbox, name);
    await sandbox.operate('DELETE', `/v1/projects/sandbox/locations/${location}/clusters/${name}`);
  }
}

/** The gcloud and kubectl commands that `--verbose` has shown. */
export function commandsIn(stderr) {
  return stderr.split('\n').flatMap((line) => /\$ ((?:gcloud|kubectl) .*)/.exec(line)?.[1] ?? []);
}
