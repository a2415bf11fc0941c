import { randomUUID } from 'node:crypto';
import { appendFile } from 'node:fs/promises';
import { messageOf } from '../../errors.js';
import type { Emit } from '../../events.js';
import type { ClusterInfo } from '../../model/reports.js';

/** In a GitHub Actions job, hands the cluster to later steps. Elsewhere it does nothing. */
export async function writeStepOutputs(
  { env, emit }: { env: NodeJS.ProcessEnv; emit: Emit },
  cluster: ClusterInfo,
): Promise<void> {
  if (!env.GITHUB_OUTPUT) return;
  const { name, location, kubeconfig } = cluster;
  // No value can hold a delimiter that it cannot guess, so none can end early and set another output.
  const delimiter = `gketest-${randomUUID()}`;
  const records = Object.entries({ name, location, kubeconfig, json: JSON.stringify(cluster) }).map(
    ([key, value]) => `${key}<<${delimiter}\n${value}\n${delimiter}\n`,
  );
  try {
    await appendFile(env.GITHUB_OUTPUT, records.join(''));
  } catch (error) {
    emit({ type: 'warning', message: `The step's outputs could not be written: ${messageOf(error)}` });
  }
}
