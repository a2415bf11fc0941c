import { readdir } from 'node:fs/promises';
import { devNull } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { maskSecrets, secretsIn } from '../../config/mask.js';
import type { ChartAddon } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import type { Context } from '../../kube/context.js';
import { KubeError } from '../../kube/kube-error.js';
import { run } from '../../process/run.js';
import { backoffMs, sleep } from '../../process/wait.js';
import { type KubeObject, parseObjects, READ_LOCALLY } from '../objects.js';
import { digestOf, type Installer, UNLIMITED_MS } from '../workload.js';
import { csvField, readTree, treeDigest } from './files.js';
import { clearStuckRelease } from './helm-release.js';
import { readValuesFile } from './values-file.js';

const PULL_ATTEMPTS = 4;
const PULL_TIMEOUT_MS = 180_000;
const PASSING_FAULT = /: (429|5\d\d)\b|status code:? (429|5\d\d)|timeout|connection (reset|refused)|EOF/i;
const LOOPBACK_REGISTRY = /^oci:\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/;

/** An add-on that is a Helm chart. Its release has the add-on's name. */
export async function chartInstaller(name: string, addon: ChartAddon): Promise<Installer> {
  const { chart, repo, version, values = {}, valuesFiles = [], namespace = 'default' } = addon;
  const local = isAbsolute(chart);
  const upgrade = (source: string[]): string[] => [
    ...['upgrade', '--install', name, ...source, `--namespace=${namespace}`],
    ...['--create-namespace', '--reset-values'],
    ...[...valuesFiles, '-'].map((file) => `--values=${csvField(file)}`),
  ];
  const files = await Promise.all(valuesFiles.map((file) => readValuesFile(name, file)));
  const source = local ? await localDigest(name, chart) : [chart, repo, version];
  return {
    digest: digestOf(source, namespace, values, ...files.map(({ digest }) => digest)),
    command: maskSecrets(['helm', ...upgrade(local ? [chart] : remoteSource(addon))]),
    namespace,
    ...(!local && { fetch: (ctx, folder) => pull(ctx, addon, folder) }),
    apply: async (ctx, { folder }) => {
      const path = local ? chart : join(folder, ...(await readdir(folder)));
      await clearStuckRelease(ctx, name, namespace);
      const secrets = secretsIn([values, ...files.map(({ documents }) => documents)]);
      const objects = await release(ctx, upgrade([path]), { input: JSON.stringify(values), secrets });
      return objects.map((object) => ({ ...object, metadata: { namespace, ...object.metadata } }));
    },
  };
}

async function localDigest(name: string, path: string): Promise<string> {
  const files = await readTree(path);
  if (/\.(tgz|tar\.gz)$/.test(path) || files.some((file) => file.path === 'Chart.yaml')) {
    return treeDigest(files);
  }
  throw new GketestError('bad-input', `The chart of add-on ${name}, ${path}, has no Chart.yaml.`, {
    hint: "Give a chart's folder or its .tgz.",
  });
}

function remoteSource({ chart, repo, version }: ChartAddon): string[] {
  const reference = repo?.startsWith('oci://') ? `${repo.replace(/\/+$/, '')}/${chart}` : chart;
  return [
    reference,
    ...(repo && reference === chart ? [`--repo=${repo}`] : []),
    ...(version ? [`--version=${version}`] : []),
    ...(LOOPBACK_REGISTRY.test(reference) ? ['--plain-http'] : []),
  ];
}

/** Apart from the install, so that a repository's faults are not taken for the cluster's. */
async function pull({ env, emit, signal }: Context, addon: ChartAddon, folder: string): Promise<void> {
  const command = ['helm', 'pull', ...remoteSource(addon), `--destination=${folder}`];
  // helm would otherwise read the index of every repository in the user's list, and fail on a missing one.
  if (addon.repo) command.push(`--repository-config=${devNull}`);
  // Helm 3 prefers a folder of the chart's name in the working directory to the repository.
  const options = { env, emit, signal, cwd: folder, secrets: secretsIn(addon), timeoutMs: PULL_TIMEOUT_MS };
  for (let attempt = 1; ; attempt++) {
    const { exitCode, timedOut, stderr } = await run(command, options);
    if (exitCode === 0) return;
    if (attempt === PULL_ATTEMPTS || !(timedOut || PASSING_FAULT.test(stderr))) {
      const cause = stderr.trim() || 'helm timed out.';
      throw new GketestError('failed', `Chart ${maskSecrets(addon.chart)} could not be fetched: ${cause}`, {
        hint: "Check the add-on's chart, repo and version.",
      });
    }
    await sleep(backoffMs(attempt - 1), signal);
  }
}

/** Without --wait, which differs between Helm 3 and 4 and keeps a release pending while it lasts. */
async function release(
  { kube, signal }: Context,
  args: string[],
  values: { input: string; secrets: string[] },
): Promise<KubeObject[]> {
  const helm = (...more: string[]): Promise<string> =>
    kube.helm([...args, `--timeout=${UNLIMITED_MS / 1000}s`, '--output=json', ...more], {
      signal,
      ...values,
      timeoutMs: UNLIMITED_MS,
    });
  const output = await helm().catch((error: unknown) => {
    // Only Helm 4 applies on the server, so only it meets fields that were edited by hand, and knows this flag.
    const conflict = error instanceof KubeError && /Apply failed with \d+ conflict/.test(error.result.stderr);
    if (conflict) return helm('--force-conflicts');
    throw error;
  });
  const { manifest = '' } = JSON.parse(output.slice(output.search(/^\{/m))) as { manifest?: string };
  if (!/^[^#\n]*\bkind\b/m.test(manifest)) return [];
  return parseObjects(await kube.kubectl([...READ_LOCALLY, '--filename=-'], { signal, input: manifest }));
}
