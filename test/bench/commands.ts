// What single commands cost, each beside the least that could do its job.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/package-files.js';
import { installCondaPackages } from '../../src/sandbox/tools/conda.js';
import { copiesOnPath } from '../../src/sandbox/tools/on-path.js';
import { startSandbox } from '../support/sandbox.js';
import { medians, printTable, succeeded } from './measure.js';

const PLUGIN = 'gke-gcloud-auth-plugin';
const QUICK_ROUNDS = 41;
const SLOW_ROUNDS = 9;
const PROBE = ['get', '--raw', '/readyz'];

export async function commands() {
  await using sandbox = await startSandbox();
  const config = ['-f', packageFile('test', 'bench', 'benchmark.yaml')];
  const { kubeconfig } = JSON.parse(
    (await succeeded(sandbox.gketest(['deploy', ...config, '--json']))).stdout,
  );
  const start = (program, args, env = {}) =>
    execa(program, args, { env: { ...sandbox.cloudEnv, ...env }, extendEnv: false, reject: false });

  /** The cluster's kubeconfig with another user. The plugin keeps one token for a folder, keyed by context. */
  const kubectlAs = (folder, context, user) => {
    const { clusters } = JSON.parse(readFileSync(kubeconfig, 'utf8'));
    const contexts = [{ name: context, context: { cluster: clusters[0].name, user: 'user' } }];
    const path = join(sandbox.folder, folder, context);
    mkdirSync(join(sandbox.folder, folder), { recursive: true });
    writeFileSync(
      path,
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'Config',
        clusters,
        contexts,
        users: [{ name: 'user', user }],
        'current-context': context,
      }),
    );
    return () => start('kubectl', PROBE, { KUBECONFIG: path });
  };
  const switching = (folder, user) => {
    const both = ['one', 'two'].map((context) => kubectlAs(folder, context, user));
    return (round) => both[round % 2]();
  };
  const ours = JSON.parse(readFileSync(kubeconfig, 'utf8')).users[0].user;
  const command =
    copiesOnPath(PLUGIN, process.env)[0] ??
    join(await installCondaPackages([PLUGIN], { env: process.env, emit: () => {} }), PLUGIN);
  const plugin = {
    exec: { apiVersion: 'client.authentication.k8s.io/v1beta1', command, provideClusterInfo: true },
  };

  const tokens = await medians(QUICK_ROUNDS, {
    fixed: kubectlAs('fixed', 'one', { token: sandbox.token }),
    cached: kubectlAs('cached', 'one', ours),
    cachedSwitching: switching('cached-switching', ours),
    plugin: kubectlAs('plugin', 'one', plugin),
  });
  const { pluginSwitching } = await medians(SLOW_ROUNDS, {
    pluginSwitching: switching('plugin-switching', plugin),
  });
  const quick = await medians(QUICK_ROUNDS, {
    node: () => start(process.execPath, ['-e', '0']),
    help: () => sandbox.gketest(['--help']),
    kubectl: () => start('kubectl', PROBE, { KUBECONFIG: kubeconfig }),
    wrapped: () => sandbox.gketest(['kubectl', 'bench', '--', ...PROBE]),
  });
  const slow = await medians(SLOW_ROUNDS, {
    describe: () =>
      sandbox.gcloud([
        'container',
        'clusters',
        'describe',
        'bench',
        '--location=us-east1-b',
        '--format=json',
      ]),
    status: () => sandbox.gketest(['status', 'bench', '--location=us-east1-b']),
    deploy: () => sandbox.gketest(['deploy', ...config]),
  });

  const row = (name, seconds, baseName, base) => [
    name,
    Math.round(seconds * 1000),
    baseName,
    Math.round(base * 1000),
    (seconds / base).toFixed(2),
  ];
  const token = (name, seconds) => row(name, seconds, 'kubectl with a fixed token', tokens.fixed);
  printTable('Single commands: median milliseconds', [
    ['Command', 'ms', 'Compared with', 'ms', 'Ratio'],
    token("kubectl with gketest's token cache", tokens.cached),
    token('the same, switching between two clusters', tokens.cachedSwitching),
    token("kubectl with Google's auth plugin", tokens.plugin),
    token('the same, switching between two clusters', pluginSwitching),
    row('`gketest --help`', quick.help, '`node -e 0`', quick.node),
    row('what `gketest kubectl` adds to kubectl', quick.wrapped - quick.kubectl, '`node -e 0`', quick.node),
    row('`status`', slow.status, '`clusters describe`', slow.describe),
    row('`deploy` with nothing to change', slow.deploy, '`clusters describe`', slow.describe),
  ]);
}
