import { randomUUID } from 'node:crypto';
import { appendFile } from 'node:fs/promises';
import { messageOf } from '../../errors.js';
import type { Emit } from '../../events.js';

/** A cluster, or a group of them. */
type Deployed = { name: string; location?: string; kubeconfig?: string; fromStock?: boolean };

/** Values in the form of the files through which a step talks to GitHub's runner. */
export function runnerRecords(values: Record<string, string | boolean | undefined>): string {
  // No value can hold a delimiter that it cannot guess, so none can end early and set another output.
  const delimiter = `gketest-${randomUUID()}`;
  return Object.entries(values)
    .map(([key, value]) => (value === undefined ? '' : `${key}<<${delimiter}\n${value}\n${delimiter}\n`))
    .join('');
}

/** In a GitHub Actions job, hands the cluster to later steps. Elsewhere it does nothing. */
export async function writeStepOutputs(
  { env, emit }: { env: NodeJS.ProcessEnv; emit: Emit },
  deployed: Deployed,
): Promise<void> {
  if (!env.GITHUB_OUTPUT) return;
  const { name, location, kubeconfig, fromStock } = deployed;
  const outputs = { name, location, kubeconfig, fromStock, json: JSON.stringify(deployed) };
  try {
    await appendFile(env.GITHUB_OUTPUT, runnerRecords(outputs));
  } catch (error) {
    emit({ type: 'warning', message: `The step's outputs could not be written: ${messageOf(error)}` });
  }
}
