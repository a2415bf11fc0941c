import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { maskSecrets, secretsIn } from '../../config/mask.js';
import type { ManifestAddon } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import type { LocalContext } from '../../kube/context.js';
import { run } from '../../process/run.js';
import { type KubeObject, parseObjects, READ_LOCALLY } from '../objects.js';
import { digestOf, type Installer } from '../workload.js';
import { APPLY, applyObjects, ensureNamespace } from './apply.js';
import { csvField } from './files.js';

const KUSTOMIZATIONS = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const READ_TIMEOUT_MS = 120_000;

/** An add-on that is a file, a folder, a kustomization or a URL. */
export async function manifestInstaller(
  name: string,
  { manifest, namespace }: ManifestAddon,
  ctx: LocalContext,
): Promise<Installer> {
  const source = maskSecrets(sourceFlags(manifest));
  const objects = await readManifest(name, manifest, ctx);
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
  if (!isAbsolute(path)) return [`--filename=${csvField(path)}`];
  if (KUSTOMIZATIONS.includes(basename(path))) return [`--kustomize=${dirname(path)}`];
  if (KUSTOMIZATIONS.some((file) => existsSync(join(path, file)))) return [`--kustomize=${path}`];
  return ['--recursive', `--filename=${csvField(path)}`];
}

/** kubectl downloads and parses it, so that a manifest means here what it means to `kubectl apply`. */
export async function readManifest(name: string, path: string, ctx: LocalContext): Promise<KubeObject[]> {
  const command = ['kubectl', `--kubeconfig=${devNull}`, ...READ_LOCALLY, ...sourceFlags(path)];
  const options = { ...ctx, secrets: secretsIn(path), timeoutMs: READ_TIMEOUT_MS };
  const { exitCode, stdout, stderr } = await run(command, options);
  const refuse = (cause: string, hint: string): GketestError =>
    new GketestError('bad-input', `The manifest of add-on ${name} ${cause}`, { hint });
  if (stderr.includes('no objects passed')) throw refuse('holds no objects.', 'Check its path.');
  if (exitCode !== 0) {
    const hint = isAbsolute(path)
      ? 'Correct it and run again.'
      : 'Check that this machine can reach the URL, and that it gives the raw file.';
    throw refuse(`cannot be read: ${stderr.trim() || 'kubectl timed out.'}`, hint);
  }
  const objects = parseObjects(stdout);
  const nameless = objects.find((object) => !object.metadata?.name);
  if (nameless) {
    throw refuse(`has a ${nameless.kind} with no name.`, 'Name it, or create it in a kubectl step.');
  }
  return objects;
}
