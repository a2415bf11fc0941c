// gketest's own commands on a cluster, with their timings, as JSON lines. `logs` saves them.
import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Place } from '../gcloud/clusters.js';
import { clusterFolder } from '../kube/cluster-folder.js';
import { refOf, type Session } from '../model/session.js';

const LONGEST_LOG_BYTES = 4_000_000;

export function commandLogOf(session: Session, place: Place): string {
  return join(clusterFolder(session.kubeSite, refOf(session, place)), 'commands.jsonl');
}

/** Adds the session's commands to the log of each of these clusters that has a folder. */
export function flushCommandLog(session: Session, ...places: Place[]): void {
  const lines = session.commands.splice(0).map((entry) => `${JSON.stringify(entry)}\n`);
  for (const path of new Set(places.map((place) => commandLogOf(session, place)))) {
    try {
      if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LONGEST_LOG_BYTES)
        renameSync(path, `${path}.old`);
      appendFileSync(path, lines.join(''), { mode: 0o600 });
    } catch {
      // A full disk, or a destroy beside us, must not fail a call that did its job.
    }
  }
}
