// gketest's own commands on a cluster, with their timings, as JSON lines. `logs` saves them.
import { appendFileSync, existsSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Place } from '../gcloud/clusters.js';
import { clusterFolder } from '../kube/cluster-folder.js';
import { refOf, type Session } from '../model/session.js';

const LONGEST_LOG_BYTES = 4_000_000;

/** Adds the session's commands to the cluster's log, if the cluster has a folder, and returns the log's path. */
export function flushCommandLog(session: Session, place: Place): string {
  const path = join(clusterFolder(session.kubeSite, refOf(session, place)), 'commands.jsonl');
  if (!existsSync(dirname(path))) return path;
  const lines = session.commands.splice(0).map((entry) => `${JSON.stringify(entry)}\n`);
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LONGEST_LOG_BYTES)
      renameSync(path, `${path}.old`);
    appendFileSync(path, lines.join(''), { mode: 0o600 });
  } catch {
    // A full disk, or a destroy beside us, must not fail a call that did its job.
  }
  return path;
}
