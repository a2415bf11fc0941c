import type { Progress } from '../events.js';
import { backoffMs, sleep } from '../process/wait.js';
import type { FailureKind } from './classify.js';
import type { Place } from './clusters.js';
import { type Gcloud, parseReply } from './gcloud.js';
import { GcloudError } from './gcloud-error.js';
import {
  describeOperation,
  failureOf,
  isDone,
  newestMatch,
  type OperationPattern,
  startOf,
  targetOf,
} from './operations.js';
import { type Operation, operationReply } from './replies.js';
import { watcherFor } from './watcher.js';

export interface Waiting {
  gcloud: Gcloud;
  signal: AbortSignal;
  progress: Progress;
}

export interface ChangeRequest {
  location: string;
  /** A whole gcloud command, with `--async`. */
  command: string[];
  secrets?: string[] | undefined;
  operation: OperationPattern;
  /** Looks at the cluster afresh. Returns the command to send now, or nothing if the change has been made. */
  reconsider(): Promise<string[] | undefined>;
  onAccepted(): void;
  /** Called after a reply that leaves open whether GKE has accepted the change. */
  onDoubt(): void;
  /** False to return once GKE has accepted the change. */
  wait?: boolean | undefined;
}

/** How often a change is sent again after each kind of failure. */
const RESENDS: Partial<Record<FailureKind, number>> = {
  busy: Number.POSITIVE_INFINITY,
  'operation-cap': Number.POSITIVE_INFINITY,
  'rate-limit': Number.POSITIVE_INFINITY,
  'stale-labels': 8,
  'unknown-outcome': 5,
  exists: 1,
  absent: 1,
};
const CLOCK_SKEW_MS = 60_000;
const LISTING_TRIES = 3;

/**
 * Has GKE make one change, and waits for it. A busy cluster and rate limits are waited out. After a
 * reply that leaves the outcome open, it looks before it sends again.
 */
export async function carryOut(waiting: Waiting, request: ChangeRequest): Promise<void> {
  const { gcloud, signal, progress } = waiting;
  const since = Date.now();
  let command: string[] | undefined = request.command;
  const seen = new Map<FailureKind, number>();
  for (let attempt = 0; command; attempt++) {
    let operation: Operation | undefined;
    try {
      const reply = await gcloud.send(command, { signal, secrets: request.secrets });
      request.onAccepted();
      if (printsOperation(command)) operation = parseReply(reply, operationReply);
    } catch (error) {
      if (!(error instanceof GcloudError)) throw error;
      const { kind } = error;
      if (kind === 'unknown-outcome') request.onDoubt();
      const times = (seen.get(kind) ?? 0) + 1;
      if (times > (RESENDS[kind] ?? 0)) throw error;
      seen.set(kind, times);
      if (kind === 'operation-cap' || kind === 'rate-limit') {
        progress(kind === 'rate-limit' ? 'GKE asks for fewer requests' : 'GKE runs too many operations');
        await sleep(backoffMs(attempt, 2000), signal);
      }
      if (kind === 'stale-labels') await sleep(backoffMs(times - 1, 250), signal);
      // Even a rate limit may have hit only the read that gcloud makes after an accepted change.
      const refused = kind === 'operation-cap' || kind === 'stale-labels';
      if (!refused && (await lookBack(waiting, request, since, attempt))) return;
      command = await request.reconsider();
      continue;
    }
    if (request.wait === false) return;
    const acceptedAt = Date.now();
    operation ??= await findOperation(waiting, request, since);
    if (operation) throwIfFailed(await waitFor(waiting, request.location, operation, acceptedAt, progress));
    else await waitUntilIdle(waiting, { name: request.operation.cluster, location: request.location });
    return;
  }
}

/**
 * Waits out what stands in a change's way, which may be the change itself: gcloud resends on its own.
 * True if the change is under way and the caller does not want to wait for it.
 */
async function lookBack(
  waiting: Waiting,
  request: ChangeRequest,
  since: number,
  attempt: number,
): Promise<boolean> {
  const { location, operation: pattern } = request;
  const operations = await watcherFor(waiting.gcloud, location).list(waiting.signal);
  const own = newestMatch(operations, pattern);
  const sentAt = since + waiting.gcloud.clock.behindMs;
  if (own && startOf(own) >= sentAt) request.onAccepted();
  if (own && !isDone(own) && request.wait === false) return true;
  const running = runningOn(operations, pattern.cluster).filter((operation) => {
    const { pool } = targetOf(operation);
    // Other pools' operations stand in the way only where GKE has said so more than once.
    return !pool || !pattern.pool || pool === pattern.pool || attempt > 0;
  });
  const ended = await waitForAll(waiting, location, running);
  if (running.length === 0 && attempt > 0) await sleep(backoffMs(attempt, 500, 15_000), waiting.signal);
  const outcome = ended.find(({ name }) => name === own?.name);
  if (outcome) throwIfFailed(outcome);
  else if (own && startOf(own) >= sentAt) throwIfFailed(own);
  return false;
}

async function findOperation(
  waiting: Waiting,
  request: ChangeRequest,
  since: number,
): Promise<Operation | undefined> {
  const watcher = watcherFor(waiting.gcloud, request.location);
  let match: Operation | undefined;
  for (let attempt = 0; attempt < LISTING_TRIES; attempt++) {
    const operations = await watcher.list(waiting.signal);
    const earliest = since + waiting.gcloud.clock.behindMs - CLOCK_SKEW_MS;
    const recent = operations.filter((operation) => !isDone(operation) || startOf(operation) >= earliest);
    match = newestMatch(recent, request.operation);
    if (match) return match;
    // If nothing recent shows up, this machine's clock is ahead of Google's.
    match = newestMatch(operations, request.operation);
  }
  return match;
}

/** Waits until no operation runs on a cluster, and returns those that it waited for. */
export async function waitUntilIdle(waiting: Waiting, { name, location }: Place): Promise<Operation[]> {
  const waitedFor: Operation[] = [];
  for (;;) {
    const running = runningOn(await watcherFor(waiting.gcloud, location).list(waiting.signal), name);
    if (running.length === 0) return waitedFor;
    waitedFor.push(...(await waitForAll(waiting, location, running)));
  }
}

function printsOperation(command: string[]): boolean {
  return command[command.indexOf('container') + 1] === 'node-pools';
}

function runningOn(operations: Operation[], cluster: string): Operation[] {
  return operations.filter((operation) => !isDone(operation) && targetOf(operation).cluster === cluster);
}

function waitForAll(waiting: Waiting, location: string, operations: Operation[]): Promise<Operation[]> {
  if (operations.length > 0) waiting.progress(`waiting for ${operations.map(describeOperation).join(', ')}`);
  return Promise.all(operations.map((operation) => waitFor(waiting, location, operation, Date.now())));
}

async function waitFor(
  waiting: Waiting,
  location: string,
  operation: Operation,
  from: number,
  progress?: Progress,
): Promise<Operation> {
  let longestMs = Number.POSITIVE_INFINITY;
  try {
    const ended = await watcherFor(waiting.gcloud, location).wait(operation, waiting.signal, progress);
    // The time that it took us to notice the end is ours, not GKE's.
    const tookMs = Date.parse(ended.endTime ?? '') - startOf(ended);
    if (tookMs >= 0) longestMs = tookMs;
    return ended;
  } finally {
    waiting.gcloud.emit({ type: 'waited', on: 'gke', from, to: Math.min(Date.now(), from + longestMs) });
  }
}

function throwIfFailed(operation: Operation): void {
  const failure = failureOf(operation);
  if (failure) throw failure;
}
