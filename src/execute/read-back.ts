import { GketestError } from '../errors.js';
import { connect, serverOf } from '../model/connect.js';
import { findingsOf, poolBroken } from '../model/findings.js';
import { accessOf } from '../model/labels.js';
import { assertStays } from '../model/session.js';
import { requireCluster } from '../observe/find.js';
import { observeAt } from '../observe/sizes.js';
import type { StepOf } from '../plan/step.js';
import type { Turn } from './runner.js';

/** Reads what a plan has brought about. */
export async function readBack(
  { session, findings }: Turn,
  { place, sizes, access, pools = [] }: StepOf<'read'>,
): Promise<void> {
  const found = sizes
    ? findingsOf(await observeAt(session, place))
    : { cluster: await requireCluster(session, place) };
  const { cluster } = Object.assign(findings, found);
  assertStays(cluster);
  for (const name of pools) {
    const pool = cluster.nodePools.find((candidate) => candidate.name === name);
    if (pool?.status === 'ERROR') throw poolBroken(pool);
    if (pool) continue;
    const hint = 'The reason is in the operations that `gketest logs` saves.';
    throw new GketestError('failed', `GKE accepted pool ${name}, but did not make it.`, { hint });
  }
  if (access && (accessOf(cluster).waitFor !== 'none' || serverOf(cluster, access.endpoint)))
    await connect(session, cluster, access);
}
