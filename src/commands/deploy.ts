import { randomBytes } from 'node:crypto';
import { DEFAULTS } from '../config/defaults.js';
import { madeUpName } from '../config/names.js';
import type { Config } from '../config/types.js';
import { Custody, type CustodySettings } from '../custody/custody.js';
import { flushCommandLog } from '../diagnostics/command-log.js';
import type { Cluster } from '../gcloud/replies.js';
import { runOf } from '../model/labels.js';
import { matchName } from '../model/names.js';
import type { ClusterInfo } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { candidates } from '../observe/find.js';
import { checkMachine } from '../observe/preflight.js';
import type { UpdateSettings } from '../plan/update.js';
import { bringUp, locationsFor, prepare, readOffer } from './bring-up.js';
import { infoOf } from './status.js';

export interface DeploySettings extends UpdateSettings, CustodySettings {
  /** The cluster is for one job: it must be new, and gets this id as its `gketest-run`. */
  runId?: string | undefined;
}

export interface Deployment {
  cluster: Cluster;
  info: ClusterInfo;
  /** The cluster's `gketest-run` label, if this call created it. */
  createdBy: string | undefined;
}

export function newRunId(): string {
  return randomBytes(8).toString('hex');
}

/** Creates the cluster or brings the one that exists in line, and waits until tests can start. */
export function deploy(
  session: Session,
  config: Config,
  settings: DeploySettings,
): Promise<Deployment | undefined> {
  const custody = new Custody(session, settings);
  return custody.over(() => provide(session, config, settings, custody));
}

/** A deploy whose clusters the caller goes on holding. A dry run provides none. */
export function provide(
  outer: Session,
  given: Config,
  settings: DeploySettings,
  custody: Custody,
): Promise<Deployment | undefined> {
  return custody.rollingBack(outer, async (session) => {
    const { runId, replace, prune, renew } = settings;
    const config = runId ? { ...given, ttl: given.ttl ?? DEFAULTS.runTtl } : given;
    const target = {
      name: config.name ?? madeUpName(session.owner),
      locations: [config.location ?? []].flat(),
    };
    const offer = readOffer(session, config, locationsFor(session, config)[0]);
    const [listing, workloads] = await Promise.all([
      config.name ? candidates(session, target) : [],
      checkMachine(session, config),
    ]);
    const { clusters, elsewhere } = matchName(listing, target);
    if (elsewhere)
      session.emit({
        type: 'warning',
        message: `Another cluster named ${target.name} exists in ${elsewhere}. It is left alone.`,
      });

    const order = {
      config,
      workloads,
      replace,
      prune,
      renew,
      name: target.name,
      run: runId ?? newRunId(),
      exclusive: runId !== undefined,
    };
    const round = await prepare(session, order, custody, { found: clusters[0], offer });
    const findings = await bringUp(session, order, custody, round);
    if (!findings) return undefined;
    const { cluster } = findings;
    session.subjects.push(cluster);
    flushCommandLog(session, cluster);
    return {
      cluster,
      info: infoOf(session, findings),
      createdBy: runOf(cluster) === order.run ? order.run : undefined,
    };
  });
}
