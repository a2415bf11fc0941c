import { randomBytes } from 'node:crypto';
import { DEFAULTS } from '../config/defaults.js';
import { madeUpName } from '../config/names.js';
import { boundsOf } from '../config/target.js';
import type { Config } from '../config/types.js';
import { Custody, type CustodySettings } from '../custody/custody.js';
import { GketestError } from '../errors.js';
import type { Findings } from '../model/findings.js';
import { matchName } from '../model/names.js';
import type { Session } from '../model/session.js';
import { candidates } from '../observe/find.js';
import { checkMachine } from '../observe/preflight.js';
import type { UpdateSettings } from '../plan/update.js';
import { bringUp, locationsFor, prepare, readOffer } from '../provision/cluster.js';
import { deploymentOf, groupDeploymentOf, type Provided } from '../provision/deployment.js';
import { takeFromStock } from '../provision/from-stock.js';
import { bringUpGroup } from '../provision/group.js';

export interface DeploySettings extends UpdateSettings, CustodySettings {
  /** The cluster is for one job: it must be new, and gets this id as its `gketest-run`. */
  runId?: string | undefined;
  /** The caller has no use for a group. */
  single?: boolean;
  /** False creates a cluster even if the config has a stock. */
  stock?: boolean | undefined;
}

export function newRunId(): string {
  return randomBytes(8).toString('hex');
}

/** Creates the cluster or brings the one that exists in line, and waits until tests can start. A group is all or nothing. */
export function deploy(session: Session, config: Config, settings: DeploySettings): Promise<Provided> {
  const custody = new Custody(session, { ...settings, guarded: config.clusters !== undefined });
  return custody.over(() => provide(session, config, settings, custody));
}

/** A deploy whose clusters the caller goes on holding. */
export function provide(
  outer: Session,
  given: Config,
  settings: DeploySettings,
  custody: Custody,
): Promise<Provided> {
  return custody.rollingBack(outer, async (session) => {
    const { runId, replace, prune, renew } = settings;
    const config = runId ? { ...given, ttl: given.ttl ?? DEFAULTS.runTtl } : given;
    const target = { name: config.name ?? madeUpName(session.owner), locations: boundsOf(config) };
    const { name } = target;
    const job = { run: runId ?? newRunId(), exclusive: runId !== undefined };
    const stock = settings.stock === false ? undefined : config.stock;
    const stocked = stock ? await takeFromStock(session, { ...config, stock }, target, job, custody) : {};
    if ('findings' in stocked) return stocked.findings && deploymentOf(session, job, stocked.findings);

    const offer = config.clusters ? undefined : readOffer(session, config, locationsFor(session, config)[0]);
    const [listing, workloads] = await Promise.all([
      config.name ? (stocked.listing ?? candidates(session, target)) : [],
      checkMachine(session, config),
    ]);
    const match = matchName(listing, target);
    if (match.elsewhere) {
      session.emit({
        type: 'warning',
        message: `Another cluster named ${name} exists in ${match.elsewhere}. It is left alone.`,
      });
    }

    const order = { config, workloads, replace, prune, renew, name, ...job };
    if (config.clusters || match.group) {
      if (settings.single)
        throw new GketestError('bad-input', `${name} is a group.`, { hint: 'Use GkeGroup.' });
      const found = await bringUpGroup(session, order, custody, { listing, match });
      return session.rehearsal
        ? undefined
        : groupDeploymentOf(session, order, found as Record<string, Findings>);
    }
    const round = await prepare(session, order, custody, { found: match.clusters[0], offer });
    const findings = await bringUp(session, order, custody, round);
    return findings && deploymentOf(session, order, findings);
  });
}
