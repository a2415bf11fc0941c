import { execute } from '../execute/execute.js';
import type { Fates } from '../execute/runner.js';
import type { Findings } from '../model/findings.js';
import type { Session } from '../model/session.js';
import { observeAt } from '../observe/sizes.js';
import type { Round, Wish } from './round.js';
import { assertApplied, prepareUpdate, troublesOf, type Updating, unapplied } from './update.js';

/** Executes a round, and one more for what the first could not know. A dry run finds nothing. */
export async function converge(
  session: Session,
  wish: Wish,
  round: Round,
  { fates, ...updating }: Updating & { fates: Fates },
): Promise<Findings | undefined> {
  const { config } = wish;
  const clockWasWrong = session.gcloud.clock.watch();
  await execute(session, round.plan, { ...round, fates });
  if (session.rehearsal) return undefined;
  let findings = round.findings as Findings;
  const isNew = round.run !== undefined;
  if (isNew) for (const message of troublesOf(findings.cluster)) session.emit({ type: 'warning', message });
  // `clusters create` sets streaming only as the cluster's default, which the first pool may not take.
  const lacksStreaming =
    isNew && unapplied(config, findings.cluster).some(({ key }) => key === 'imageStreaming');
  if (round.partial || lacksStreaming || clockWasWrong()) {
    const { firewall, ...rest } = config;
    const again: Wish = {
      ...wish,
      config: rest,
      prune: 'ignore',
      renew: clockWasWrong() && (isNew || wish.renew),
    };
    const second = await prepareUpdate(session, again, await observeAt(session, round.place), {
      ...updating,
      patient: true,
    });
    await execute(session, { ...second.plan, warnings: [] }, { ...second, fates });
    findings = second.findings as Findings;
  }
  if (!isNew && round.plan.steps.some(({ kind }) => kind === 'gke'))
    assertApplied(session, config, findings.cluster);
  return findings;
}
