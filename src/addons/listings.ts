// Nodes, pods and events as text for people.
import type { NodeState } from '../kube/nodes.js';
import { containersOf, type Pod, podProblem } from './health/pod-state.js';
import { fullName, type Metadata } from './objects.js';

export interface KubeEvent {
  metadata: Metadata;
  type?: string;
  reason?: string;
  message?: string;
  count?: number;
  lastTimestamp?: string | null;
  eventTime?: string | null;
  involvedObject: { kind?: string; name?: string; namespace?: string };
}

export function nodeLines(nodes: NodeState[]): string[] {
  return columns(
    nodes.map(({ name, pool, version, ready, schedulable }) => [
      name,
      pool,
      version,
      `${ready ? 'Ready' : 'NotReady'}${schedulable ? '' : ', unschedulable'}`,
    ]),
  );
}

export function podLines(pods: Pod[]): string[] {
  return columns(
    pods.map((pod) => [
      fullName(pod),
      pod.spec.nodeName ?? '(no node)',
      `${containersOf(pod).reduce((sum, { restartCount }) => sum + restartCount, 0)} restarts`,
      podProblem(pod) ?? (pod.status?.phase === 'Succeeded' ? 'Completed' : 'Ready'),
    ]),
  );
}

/** Oldest first. */
export function eventLines(events: KubeEvent[]): string[] {
  const timeOf = (event: KubeEvent): string =>
    (event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp ?? '').replace(/\.\d+/, '');
  return columns(
    events
      .toSorted((a, b) => timeOf(a).localeCompare(timeOf(b)))
      .map((event) => {
        const { kind, name = '', namespace } = event.involvedObject;
        const repeats = (event.count ?? 1) > 1 ? ` (${event.count} times)` : '';
        const about = `${kind} ${fullName({ metadata: { name, namespace } })}`;
        return [
          timeOf(event),
          event.type ?? '',
          about,
          `${event.reason}: ${event.message?.trim()}${repeats}`,
        ];
      }),
  );
}

/** A titled, indented block of at most `limit` lines; nothing if there are none. */
export function section(title: string, lines: string[], limit = 20): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > limit ? [`… and ${lines.length - limit} more`] : [];
  return [`${title}:`, ...[...lines.slice(0, limit), ...more].map((line) => `  ${line}`)];
}

function columns(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_cell, index) =>
    rows.reduce((widest, row) => Math.max(widest, row[index]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
