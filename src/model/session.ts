import { join } from 'node:path';
import { GketestError } from '../errors.js';
import type { Emit } from '../events.js';
import type { Place } from '../gcloud/clusters.js';
import type { Gcloud } from '../gcloud/gcloud.js';
import type { Cluster } from '../gcloud/replies.js';
import { clusterFolder } from '../kube/cluster-folder.js';
import type { ClusterRef, Site } from '../kube/site.js';
import type { PlanContext, Step } from '../plan/step.js';
import { shellLine } from '../process/quote.js';
import { isCollected, isGketests } from './labels.js';
import { assertNotInStock } from './stock.js';

/** What one call works with. */
export interface Session {
  site: Site;
  /** Where credentials are written: `site`, or a scratch one in a dry run. */
  kubeSite: Site;
  /** In a dry run, the steps that would have been executed. */
  rehearsal?: Step[];
  gcloud: Gcloud;
  emit: Emit;
  /** Aborts on an interruption, at the call's deadline, and when a task beside this one fails. */
  signal: AbortSignal;
  /** Aborts on an interruption only, so that cleaning up can go on after the deadline. */
  interruption: AbortSignal;
  /** The user's deadline. No default deadline ends a wait before it. */
  timeoutMs: number | undefined;
  force: boolean;
  /** The user's kubeconfig, where it may be edited. */
  userKubeconfig: string | undefined;
  /** How the user starts gketest, for hints. */
  program: string[];
  account: string | undefined;
  /** Label-safe. */
  owner: string;
  /** gcloud's own setting. */
  defaultLocation: string | undefined;
  /** The commands that have ended and are not yet in a cluster's log. */
  commands: object[];
  /** The clusters that the call has found or made, whose logs get its commands. */
  subjects: Place[];
}

export function refOf({ gcloud }: Session, { name, location }: Place): ClusterRef {
  return { project: gcloud.scope.project, location, name };
}

export function planContext(session: Session, { name, location }: Place): PlanContext {
  const inputsFolder = join(clusterFolder(session.site, refOf(session, { name, location })), 'inputs');
  return { ...session.gcloud.scope, name, location, inputsFolder, now: session.gcloud.clock.now() };
}

/** A gketest command for this cluster, ready to paste. */
export function commandFor(session: Session, verb: string, place: Place, extra: string[] = []): string {
  const { project, location, name } = refOf(session, place);
  return shellLine([...session.program, verb, name, '--project', project, '--location', location, ...extra]);
}

/** Far above what GKE takes: a stockout can take 35 minutes to show, and draining a node an hour. */
export function deadlineMs({ timeoutMs = 0 }: Session, minutes: number): number {
  return Math.max(timeoutMs, minutes * 60_000);
}

export function assertMayChange(session: Session, cluster: Cluster): void {
  assertOurs(session, cluster);
  assertNotInStock(cluster);
}

export function assertOurs(session: Session, cluster: Cluster): void {
  if (session.force || isGketests(cluster)) return;
  throw new GketestError(
    'refused',
    `Cluster ${cluster.name} in ${cluster.location} was not made by gketest.`,
    {
      hint: 'If it is the cluster that you mean, add --force.',
    },
  );
}

export function assertStays({ name, location, status }: Cluster): void {
  if (status !== 'STOPPING') return;
  throw new GketestError('failed', `Cluster ${name} in ${location} is being deleted.`, {
    hint: 'Deploy it again for a new one.',
  });
}

export function assertNotCollected(session: Session, cluster: Cluster): void {
  if (session.force || !isCollected(cluster)) return;
  const message = `Cluster ${cluster.name} in ${cluster.location} has expired, and gc has begun to delete it.`;
  throw new GketestError('failed', message, {
    hint: `Its load balancers may be gone. If gc has stopped, --force keeps it as it is. Or finish: ${commandFor(session, 'destroy', cluster)}`,
  });
}
