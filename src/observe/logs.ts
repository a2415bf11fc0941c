import { mkdirSync } from 'node:fs';
import * as z from 'zod';
import { commandLogOf, flushCommandLog } from '../diagnostics/command-log.js';
import { type LogsResult, saveDiagnostics } from '../diagnostics/save.js';
import { describeArguments, type Place } from '../gcloud/clusters.js';
import { clusterReply } from '../gcloud/replies.js';
import { clusterFolder } from '../kube/cluster-folder.js';
import { connectIfPossible } from '../model/connect.js';
import { refOf, type Session } from '../model/session.js';
import { ahead } from '../process/wait.js';

/** Saves diagnostics. The records are GKE's whole replies, not only the fields that gketest reads. */
export async function saveLogs(session: Session, place: Place, folder: string): Promise<LogsResult> {
  const { gcloud, emit, signal } = session;
  const read = async (args: string[]): Promise<unknown> =>
    (await gcloud.read(args, z.unknown(), signal)).value;
  const filter = `--filter=targetLink~"/clusters/${place.name}($|/)"`;
  const cluster = ahead(read(describeArguments(place)));
  const operations = ahead(read(['container', 'operations', 'list', `--location=${place.location}`, filter]));
  // Whatever goes wrong here is listed under the part that it spoils.
  const kube = await cluster
    .then((reply) => connectIfPossible(session, clusterReply.parse(reply)))
    .catch(() => undefined);
  await operations.catch(() => {});
  mkdirSync(clusterFolder(session.kubeSite, refOf(session, place)), { recursive: true, mode: 0o700 });
  flushCommandLog(session, place);
  const records = { cluster: () => cluster, operations: () => operations };
  return saveDiagnostics({
    folder,
    kube,
    records,
    commandLog: commandLogOf(session, place),
    emit,
    signal,
  });
}
