import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { ManifestAddon } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import { run } from '../../process/run.js';
import type { LocalContext } from '../context.js';
import { type KubeObject, parseObjects, READ_LOCALLY } from '../objects.js';
import { digestOf, type Installer } from '../workload.js';
import { APPLY, applyObjects, ensureNamespace } from './apply.js';

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const READ_TIMEOUT_MS = 120_000;

/** An add-on that is a file, a folder or a kustomization. */
export async function manifestInstaller(
  name: string,
  { manifest, namespace }: ManifestAddon,
  ctx: LocalContext,
): Promise<Installer> {
  const source = sourceFlags(manifest);
  const objects = await readObjects(name, source, ctx);
  // kubectl's own --namespace would refuse objects that name another.
  const placed = objects.map((object) => ({ ...object, metadata: { namespace, ...object.metadata } }));
  return {
    digest: digestOf(placed),
    command: ['kubectl', ...APPLY, ...(namespace ? [`--namespace=${namespace}`] : []), ...source],
    apply: async (inner) => {
      const ownNamespace = objects.some(
        (item) => item.kind === 'Namespace' && item.metadata.name === namespace,
      );
      if (namespace && !ownNamespace) await ensureNamespace(inner, namespace);
      return applyObjects(inner, placed);
    },
  };
}

function sourceFlags(path: string): string[] {
  if (KUSTOMIZATIONS.includes(basename(path))) return [`--kustomize=${dirname(path)}`];
  if (KUSTOMIZATIONS.some((file) => existsSync(join(path, file)))) return [`--kustomize=${path}`];
  // kubectl reads this flag as a line of CSV.
  const file = /[,"]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path;
  return ['--recursive', `--filename=${file}`];
}

/** kubectl does the parsing, so that a manifest means here what it means to `kubectl apply`. */
async function readObjects(name: string, source: string[], ctx: LocalContext): Promise<KubeObject[]> {
  const command = ['kubectl', `--kubeconfig=${devNull}`, ...READ_LOCALLY, ...source];
  const { exitCode, stdout, stderr } = await run(command, { ...ctx, timeoutMs: READ_TIMEOUT_MS });
  const refuse = (cause: string, hint: string): GketestError =>
    new GketestError('bad-input', `The manifest of add-on ${name} ${cause}`, { hint });
  if (stderr.includes('no objects passed')) throw refuse('holds no objects.', 'Check its path.');
  if (exitCode !== 0) {
    throw refuse(`cannot be read: ${stderr.trim() || 'kubectl timed out.'}`, 'Correct it and run again.');
  }
  const objects = parseObjects(stdout);
  const nameless = objects.find((object) => !object.metadata?.name);
  if (nameless) {
    throw refuse(`has a ${nameless.kind} with no name.`, 'Name it, or create it in a kubectl step.');
  }
  return objects;
}
