import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { FILE_FLAGS, fileArguments } from '../../config/kubectl-files.js';
import { maskSecrets, secretsIn } from '../../config/mask.js';
import type { KubectlAddon } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import type { LocalContext } from '../../kube/context.js';
import { KubeError } from '../../kube/kube-error.js';
import { JSON_LINES, parseObjects } from '../objects.js';
import { digestOf, type Installer, UNLIMITED_MS } from '../workload.js';
import { ensureNamespace } from './apply.js';
import { readTree, treeDigest } from './files.js';
import { readManifest } from './manifest.js';

const SAFE_TO_REPEAT = ['apply', 'get', 'describe', 'wait', 'cordon', 'uncordon', 'scale'];

/** An add-on that is one kubectl command. */
export async function kubectlInstaller(
  name: string,
  { kubectl, namespace }: KubectlAddon,
  local: LocalContext,
): Promise<Installer> {
  const [verb = '', noun = ''] = kubectl;
  // After the verb, since kubectl takes no flag before a plugin's name.
  const withFlag = (words: string[], flag: string): string[] =>
    words.toSpliced(verb.startsWith('-') ? 0 : 1, 0, flag);
  const args = namespace ? withFlag(kubectl, `--namespace=${namespace}`) : kubectl;
  // Knowing what it made lets us wait for it, and notice when it is gone.
  const listsObjects =
    ['create', 'apply'].includes(verb) &&
    !/^token$|last-applied$/.test(noun) &&
    !kubectl.some((arg) => /^(-o|--output|--dry-run|--raw)/.test(arg));
  return {
    ...(await digestsOf(name, args, local)),
    command: maskSecrets(['kubectl', ...args]),
    once: true,
    apply: async (ctx, { changed }) => {
      if (namespace) await ensureNamespace(ctx, namespace);
      const retry = SAFE_TO_REPEAT.includes(verb) || kubectl.includes('--overwrite');
      const options = { signal: ctx.signal, retry, secrets: secretsIn(kubectl), timeoutMs: UNLIMITED_MS };
      try {
        const output = await ctx.kube.kubectl(listsObjects ? withFlag(args, JSON_LINES) : args, options);
        return listsObjects ? parseObjects(output) : [];
      } catch (error) {
        if (!(error instanceof KubeError && onlyAlreadyExists(error.result.stderr))) throw error;
        if (changed) {
          const hint = 'Delete what the step made before, or use a manifest, which can be changed in place.';
          throw new GketestError('failed', error.message, { hint, cause: error });
        }
        // An interrupted run may have made it and not lived to note that.
        ctx.emit({
          type: 'warning',
          message: `What add-on ${name} creates is already there, and is left as it is.`,
        });
        return listsObjects ? parseObjects(error.result.stdout) : [];
      }
    },
  };
}

function onlyAlreadyExists(stderr: string): boolean {
  const errors = stderr.split('\n').filter((line) => /^error/i.test(line));
  return errors.length > 0 && errors.every((line) => line.includes('already exists'));
}

/** A change to a file that the command reads is a change to the step. */
async function digestsOf(
  name: string,
  args: string[],
  local: LocalContext,
): Promise<Pick<Installer, 'digest' | 'portableDigest'>> {
  const files = fileArguments(args, [...FILE_FLAGS, '--cert', '--key']).filter(({ path }) =>
    existsSync(path),
  );
  const trees: string[] = [];
  const portable: unknown[] = [...args];
  for (const { index, flag, prefix, path } of files) {
    const tree = treeDigest(await readTree(path));
    if (FILE_FLAGS.includes(flag)) trees.push(tree);
    // A kustomization may draw on files outside its folder.
    const kustomized =
      ['-k', '--kustomize'].includes(flag) && (await readManifest(name, resolve(path), local));
    portable[index] = [prefix, kustomized || tree];
  }
  return { digest: digestOf(args, trees), portableDigest: digestOf(portable) };
}
