import { existsSync } from 'node:fs';
import { maskSecrets, secretsIn } from '../../config/mask.js';
import type { KubectlAddon } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import { KubeError } from '../../kube/kube-error.js';
import { JSON_LINES, parseObjects } from '../objects.js';
import { digestOf, type Installer, UNLIMITED_MS } from '../workload.js';
import { ensureNamespace } from './apply.js';
import { readTree, treeDigest } from './files.js';

const FILE_FLAG = /^(?:-[fk]|--(?:filename|kustomize|from-file|from-env-file|patch-file))(?:=(.*))?$/;
const SAFE_TO_REPEAT = ['apply', 'get', 'describe', 'wait', 'cordon', 'uncordon', 'scale'];

/** An add-on that is one kubectl command. */
export async function kubectlInstaller(
  name: string,
  { kubectl, namespace }: KubectlAddon,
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
  const files = await Promise.all(filesNamedIn(kubectl).map(readTree));
  return {
    digest: digestOf(args, files.map(treeDigest)),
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

/** The local files that the command reads, since a change to them is a change to the step. */
function filesNamedIn(args: string[]): string[] {
  return args.flatMap((arg, index) => {
    const match = FILE_FLAG.exec(arg);
    const value = match ? (match[1] ?? args[index + 1] ?? '') : '';
    // --from-file takes KEY=PATH too.
    return [value, value.replace(/^[^=]*=/, '')].filter((path) => existsSync(path)).slice(0, 1);
  });
}
