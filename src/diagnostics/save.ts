import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Pod } from '../addons/health/pod-state.js';
import { eventLines, type KubeEvent, nodeLines, podLines } from '../addons/listings.js';
import { listAll } from '../addons/objects.js';
import { GketestError, messageOf } from '../errors.js';
import { type Emit, step } from '../events.js';
import type { Kube } from '../kube/kube.js';
import { listNodes } from '../kube/nodes.js';
import { abortable, withDeadline } from '../process/wait.js';
import { readCustomResources } from './custom-resources.js';
import { chooseLogs, endOf, readLogs } from './pod-logs.js';
import { Redactor } from './redact.js';

const TIMEOUT_MS = 120_000;

export interface LogsResult {
  folder: string;
  /** Paths within the folder. */
  saved: string[];
  failed: { part: string; message: string }[];
}

export interface DiagnosticsOptions {
  folder: string;
  /** Undefined where there are no credentials for the cluster. */
  kube: Kube | undefined;
  /** Each is saved as NAME.json. */
  records: Record<string, () => Promise<unknown>>;
  /** A JSON-lines file of command-end events. It may be absent. */
  commandLog: string;
  emit: Emit;
  signal: AbortSignal;
}

/** A folder being filled, part by part. */
interface Bundle {
  redactor: Redactor;
  signal: AbortSignal;
  /** Notes a failure in place of throwing it. */
  part<T>(name: string, work: () => Promise<T>): Promise<T | undefined>;
  write(file: string, content: string | string[]): Promise<void>;
}

/** Saves what explains a failure, without secrets. A part that fails does not stop the others. */
export async function saveDiagnostics(options: DiagnosticsOptions): Promise<LogsResult> {
  const { kube, records, commandLog, emit } = options;
  const folder = resolve(options.folder);
  await mkdir(folder, { recursive: true }).catch((cause: unknown) => {
    throw new GketestError('bad-input', `Cannot save diagnostics in ${folder}: ${messageOf(cause)}.`, {
      cause,
    });
  });
  const result: LogsResult = { folder, saved: [], failed: [] };
  const deadline = { timeoutMs: TIMEOUT_MS, signal: options.signal, waitingFor: () => 'diagnostics' };
  await step(emit, `Save diagnostics in ${folder}`, () =>
    withDeadline(deadline, async (signal) => {
      const bundle = openBundle(result, signal);
      await Promise.all([
        ...Object.entries(records).map(([name, read]) =>
          bundle.part(name, () => saveRecord(bundle, name, read)),
        ),
        bundle.part('kubernetes', () => saveKubernetes(bundle, kube)),
      ]);
      await bundle.part('commands', () => saveCommands(bundle, commandLog));
      const failures = result.failed.map(({ part, message }) => `${part}: ${message}`);
      if (failures.length > 0) await bundle.part('failures', () => bundle.write('not-saved.txt', failures));
      options.signal.throwIfAborted();
    }),
  );
  result.saved.sort();
  return result;
}

function openBundle({ folder, saved, failed }: LogsResult, signal: AbortSignal): Bundle {
  const redactor = new Redactor();
  return {
    redactor,
    signal,
    part: (part, work) =>
      work().catch((error: unknown) => {
        failed.push({ part, message: redactor.text(messageOf(error)) });
        return undefined;
      }),
    write: async (file, content) => {
      const path = join(folder, file);
      await mkdir(dirname(path), { recursive: true });
      await writeFile(
        path,
        typeof content === 'string' ? content : content.map((line) => `${line}\n`).join(''),
      );
      saved.push(file);
    },
  };
}

async function saveRecord<T>(
  { redactor, signal, write }: Bundle,
  name: string,
  read: () => Promise<T>,
): Promise<T> {
  const safe = redactor.record(await abortable(read(), signal));
  await write(`${name}.json`, [JSON.stringify(safe ?? null, null, 2)]);
  return safe;
}

async function saveKubernetes(bundle: Bundle, kube: Kube | undefined): Promise<void> {
  const { redactor, signal, part, write } = bundle;
  if (!kube) throw new Error('The cluster has no Kubernetes API to ask.');
  // Without this, each read would go through its own retries.
  if (!(await kube.probe(signal)) && !(await kube.probe(signal)))
    throw new Error('The Kubernetes API does not answer.');
  const ctx = { kube, signal };
  const [pods] = await Promise.all([
    part('pods', () => listAll<Pod>(ctx, '/api/v1/pods')),
    learnSecrets(bundle, kube),
  ]);
  redactor.learnFrom(pods);

  await Promise.all([
    part('nodes', async () => {
      await saveRecord(bundle, 'nodes', () => listAll(ctx, '/api/v1/nodes'));
      await write('nodes.txt', nodeLines(await listNodes(kube, signal)));
    }),
    part('events', async () => {
      await write('events.txt', eventLines(redactor.record(await listAll<KubeEvent>(ctx, '/api/v1/events'))));
    }),
    pods &&
      part('pods', async () =>
        write('pods.txt', podLines(await saveRecord(bundle, 'pods', async () => pods))),
      ),
  ]);
  await Promise.all([
    part('custom-resources', () =>
      readCustomResources(ctx, (name, objects) =>
        saveRecord(bundle, `custom-resources/${name}`, async () => objects),
      ),
    ),
    part('pod-logs', async () => {
      const { chosen, skipped } = chooseLogs(pods ?? []);
      const files = skipped.map(({ file }) => file);
      if (files.length > 0) await write('pod-logs/skipped.txt', files);
      await readLogs(ctx, chosen, (file, log) => write(file, endOf(redactor.text(log))));
    }),
  ]);
}

/** Secrets are read only so as to strike their values from logs. An account that may not read them goes without. */
async function learnSecrets({ redactor, signal }: Bundle, kube: Kube): Promise<void> {
  const query = { fieldSelector: 'type!=helm.sh/release.v1' };
  const secrets = await listAll<{ data?: Record<string, string> }>(
    { kube, signal },
    '/api/v1/secrets',
    query,
  ).catch(() => []);
  for (const [name, encoded] of secrets.flatMap(({ data = {} }) => Object.entries(data))) {
    const text = Buffer.from(encoded, 'base64').toString();
    // Keys and certificates are known by their shape, and large or binary files are not printed whole.
    if (text.length < 16_384 && !/\uFFFD|^-----BEGIN/.test(text))
      for (const form of [text, encoded]) redactor.learn(form, name);
  }
}

async function saveCommands({ redactor, write }: Bundle, commandLog: string): Promise<void> {
  const log = existsSync(commandLog) ? await readFile(commandLog, 'utf8') : '';
  const lines = log.split('\n').flatMap((line) => {
    try {
      const { at, seconds, exitCode, command } = JSON.parse(line) as Record<string, string> & {
        seconds: number;
      };
      const started = at === undefined ? '' : `${new Date(at).toISOString()}  `;
      return `${started}${seconds.toFixed(2).padStart(7)}s  exit ${exitCode ?? '-'}  ${redactor.text(command ?? '')}`;
    } catch {
      // A killed process may have left half a line.
      return [];
    }
  });
  await write('commands.txt', lines);
}
