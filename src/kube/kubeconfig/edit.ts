import { isDeepStrictEqual } from 'node:util';
import { GketestError, messageOf } from '../../errors.js';
import type { Kubeconfig } from './document.js';
import { withKubeconfigLock } from './lock.js';
import { readKubeconfig } from './read.js';
import { checkWritable, writeKubeconfig } from './write.js';

export function checkEditable(path: string): void {
  readKubeconfig(path);
  checkWritable(path);
}

/** Applies `change`, which must be pure. If that changes nothing, the file is not touched at all. */
export async function editKubeconfig(
  path: string,
  change: (config: Kubeconfig) => Kubeconfig,
): Promise<void> {
  const { config } = readKubeconfig(path);
  if (isDeepStrictEqual(change(config), config)) return;
  checkWritable(path);
  try {
    await withKubeconfigLock(path, () => {
      const file = readKubeconfig(path);
      writeKubeconfig(path, { ...file, config: change(file.config) });
    });
  } catch (error) {
    if (error instanceof GketestError) throw error;
    throw new GketestError('failed', `${path} could not be written, and is unchanged: ${messageOf(error)}.`, {
      cause: error,
    });
  }
}
