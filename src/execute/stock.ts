import { GketestError } from '../errors.js';
import { listClusters } from '../gcloud/clusters.js';
import { readClaim } from '../kube/stock-claim.js';
import { inside } from '../model/connect.js';
import { troubleOf } from '../model/findings.js';
import { LABEL } from '../model/labels.js';
import { goesBy } from '../model/names.js';
import { assertStays } from '../model/session.js';
import { notFound } from '../observe/find.js';
import type { StepOf } from '../plan/step.js';
import { poll, sleep, withDeadline } from '../process/wait.js';
import type { Turn } from './runner.js';

const CLAIM_MS = 60_000;
/** A claim that has left is seen through for this long after an abort, or nobody would know who won. */
const GRACE_MS = 3000;
const LABELS_MS = 120_000;
/** How many listings a rival for the name has in which to give way. */
const RIVAL_LOOKS = 8;

/** Somebody else has moved the claim first. */
export class ClaimLost extends GketestError {
  readonly holder: string | undefined;

  constructor(cluster: string, holder: string | undefined) {
    super('failed', `Another call has claimed ${cluster}.`);
    this.holder = holder;
  }
}

/** kubectl says the same of a lost race as of a resend after a lost reply. Only the claim tells who won. */
export async function moveClaim({ session, report }: Turn, step: StepOf<'claim'>): Promise<void> {
  const { place, command, input, from, to } = step;
  const { kube } = inside(session, place);
  const move = async (signal: AbortSignal): Promise<void> => {
    try {
      await kube.kubectl(command.slice(1), { signal, input, retry: true });
    } catch (error) {
      signal.throwIfAborted();
      const { holder, ticket } = (await readClaim(kube, signal)) ?? {};
      if (holder === to.holder && ticket === to.ticket) return;
      throw holder === from ? error : new ClaimLost(place.name, holder);
    }
  };
  const lingering = new AbortController();
  const stop = (): void => void sleep(GRACE_MS).then(() => lingering.abort(session.signal.reason));
  session.signal.addEventListener('abort', stop);
  const waitingFor = (): string => `the claim in ${place.name}`;
  await report(() =>
    withDeadline({ timeoutMs: CLAIM_MS, signal: lingering.signal, waitingFor }, move),
  ).finally(() => session.signal.removeEventListener('abort', stop));
}

/**
 * Waits until any machine would find the cluster as the job's. Each taker lists only after it has written
 * its label, so of two that took different clusters for one name, at least one sees the other here.
 */
export async function confirmHandover(
  { session, findings, report }: Turn,
  { place, job, alias, bounds }: StepOf<'handover'>,
): Promise<void> {
  let looks = 0;
  const pending = async (signal: AbortSignal): Promise<string | undefined> => {
    const { clusters, unreachable } = await listClusters(session.gcloud, { wanted: place.name }, signal);
    const own = clusters.find(({ name, location }) => name === place.name && location === place.location);
    if (!own && unreachable.length > 0) return `${unreachable.join(', ')} did not answer`;
    if (!own) throw notFound(session, { name: place.name, locations: [place.location] });
    assertStays(own);
    const trouble = troubleOf(own);
    if (trouble) throw new GketestError('failed', `Cluster ${own.name} is ${own.status}: ${trouble}`);
    if (own.resourceLabels[LABEL.job] !== job) return 'GKE does not show them yet';
    findings.cluster = own;
    const rival = clusters
      .filter(({ location }) => bounds.length === 0 || bounds.includes(location))
      .find((other) => other !== own && other.status !== 'STOPPING' && alias && goesBy(other, alias));
    if (!rival) return undefined;
    // If both see each other, the later name gives way at once. But it may have been handed over already.
    if (rival.name !== alias && rival.name > own.name && ++looks < RIVAL_LOOKS)
      return `${rival.name} has the name ${alias} too`;
    throw new GketestError('refused', `Another call has given the name ${alias} to ${rival.name}.`);
  };
  const what = `the labels of ${place.name}`;
  await report((progress) => poll({ what, timeoutMs: LABELS_MS, signal: session.signal, progress }, pending));
}
