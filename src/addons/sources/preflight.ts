import type { Config } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import type { LocalContext } from '../../kube/context.js';
import { run } from '../../process/run.js';
import type { Workload } from '../workload.js';
import { desiredWorkloads } from './desired.js';

/** Refuses, before anything is created, what could only fail later. */
export async function checkWorkloads(config: Config, ctx: LocalContext): Promise<Workload[]> {
  const [workloads] = await Promise.all([desiredWorkloads(config, ctx), needsHelm(config) && checkHelm(ctx)]);
  return workloads;
}

export function needsHelm({ addons = {} }: Config): boolean {
  return Object.values(addons).some((addon) => 'chart' in addon);
}

async function checkHelm({ env, signal }: LocalContext): Promise<void> {
  const { stdout, stderr } = await run(['helm', 'version', '--short'], { env, signal, timeoutMs: 60_000 });
  if (Number(/^v?(\d+)\./m.exec(stdout)?.[1]) >= 3) return;
  throw new GketestError(
    'environment',
    `Charts need Helm 3 or later, but helm says: ${(stdout + stderr).trim()}`,
    {
      hint: 'See https://helm.sh/docs/intro/install/.',
    },
  );
}
