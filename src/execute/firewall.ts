import { GketestError } from '../errors.js';
import type { FirewallRule } from '../gcloud/compute.js';
import { isKnown } from '../model/firewall.js';
import { deadlineMs } from '../model/session.js';
import { readParties, readRules } from '../observe/firewall.js';
import { ruleStep } from '../plan/firewall.js';
import type { StepOf } from '../plan/step.js';
import { poll } from '../process/wait.js';
import { changeCompute } from './compute.js';
import type { Turn } from './runner.js';

/** A member that is later than this may be waiting for capacity. It is added when the whole group is up. */
const PEER_PATIENCE_MS = 60_000;

/** Waits until GKE shows the ids and pod ranges of clusters that it is creating. */
export function learnParties({ session, findings }: Turn, step: StepOf<'parties'>): Promise<void> {
  const { parties, needsRanges, place } = step;
  const patientUntil = performance.now() + PEER_PATIENCE_MS;
  const what = `GKE to describe ${place.name}`;
  const pace = { timeoutMs: deadlineMs(session, 90), intervalMs: 2000, maxIntervalMs: 15_000 };
  return poll({ what, signal: session.signal, ...pace }, async (signal) => {
    const [own, ...rest] = await readParties({ ...session, signal }, parties);
    if (!own || !isKnown(own, needsRanges)) return 'its id and pod range';
    const peers = rest.flatMap((peer) => (peer && isKnown(peer, true) ? peer : []));
    findings.parties = [own, ...peers];
    return peers.length < rest.length && performance.now() < patientUntil ? 'the other members' : undefined;
  });
}

/** A rule that has come or gone since the plan was made may be ours, after a lost reply, or somebody else's. */
export async function applyRule(turn: Turn, { key, wanted, live, ...step }: StepOf<'rule'>): Promise<void> {
  const { session, findings } = turn;
  const parties = findings.parties ?? step.parties;
  await turn.report(async (progress) => {
    const within: Turn = { ...turn, report: (work) => work(progress) };
    let rules: FirewallRule[] = live ? [live] : [];
    for (let tries = 0; tries < 3; tries++) {
      const needed = ruleStep(session.gcloud.scope, key, wanted, parties, rules);
      if (!needed || (await changeCompute(within, needed))) return;
      rules = await readRules(session);
    }
    throw new GketestError('failed', `Something else keeps changing firewall rule ${step.place.name}.`);
  });
}
