import { randomBytes } from 'node:crypto';
import { createCluster } from '../cluster/create.js';
import { Remains, type RemainsOptions } from '../cluster/remains.js';
import type { Settled } from '../cluster/settle.js';
import { type Survey, survey } from '../cluster/survey.js';
import { assertUsable, nameTaken, unapplied, updateCluster } from '../cluster/update.js';
import { madeUpName } from '../config/names.js';
import type { Config } from '../config/types.js';
import { toGketestError } from '../errors.js';
import { serverOf, shareCredentials } from '../model/connect.js';
import { runOf } from '../model/labels.js';
import type { ClusterInfo } from '../model/reports.js';
import { assertMayChange, planContext, type Session } from '../model/session.js';
import { checkMachine } from '../observe/preflight.js';
import { isBusy, observe, requireObserved, waitOutOperations } from '../observe/sizes.js';
import type { Permissions } from '../plan/pool/removals.js';
import type { Observed, Plan } from '../plan/step.js';
import { planUpdate } from '../plan/update.js';
import { withScope } from '../process/wait.js';
import { nextLocations, withAttemptTimeout } from './locations.js';
import { infoOf } from './status.js';

export interface DeploySettings extends Permissions, RemainsOptions {
  /** Refuse a name that exists. */
  exclusive?: boolean | undefined;
}

export interface Deployment extends Settled {
  info: ClusterInfo;
  /** The cluster's `gketest-run` label, if this call created it. */
  createdBy: string | undefined;
}

export function newRunId(): string {
  return randomBytes(8).toString('hex');
}

/** Creates the cluster or brings the one that exists in line, and waits until tests can start. */
export async function deploy(outer: Session, config: Config, settings: DeploySettings): Promise<Deployment> {
  const name = config.name ?? madeUpName(outer.owner);
  const remains = new Remains(outer, newRunId(), settings);
  const deployment = await withScope(outer.signal, async ({ signal }) => {
    const session = { ...outer, signal };
    const [found] = await Promise.all([survey(session, config, name), checkMachine(session, config)]);
    const existing = found.observed && (await takeOver(session, found.observed, settings, remains));
    const settled = existing
      ? await update(session, config, existing, settings, remains)
      : await createSomewhere(session, config, name, found, settings, remains);
    const { cluster } = settled;
    if (serverOf(cluster, config.endpoint)) await shareCredentials(session, cluster, config);
    const createdBy = runOf(cluster) === remains.run ? remains.run : undefined;
    return { ...settled, info: infoOf(session, settled), createdBy };
  }).catch(async (error: unknown) => {
    throw await remains.afterFailure(toGketestError(error));
  });
  await remains.afterSuccess(deployment.cluster);
  return deployment;
}

/** The cluster once GKE has finished with it, which is nothing if it was being deleted. */
async function takeOver(
  session: Session,
  observed: Observed,
  settings: DeploySettings,
  remains: Remains,
): Promise<Observed | undefined> {
  const { cluster } = observed;
  if (settings.exclusive) throw nameTaken(cluster);
  assertMayChange(session, cluster);
  remains.found(cluster);
  if (isBusy(cluster)) await waitOutOperations(session, cluster);
  const idle = isBusy(cluster) ? (await observe(session, cluster)).observed : observed;
  if (idle) assertUsable(session, idle.cluster);
  return idle;
}

function update(
  session: Session,
  config: Config,
  observed: Observed,
  permissions: Permissions,
  remains: Remains,
): Promise<Settled> {
  const planFor = (state: Observed): Plan =>
    planUpdate(planContext(session, state.cluster), config, state, permissions);
  return updateCluster(session, config, {
    observed,
    planFor,
    onAccepted: (step) => remains.stepAccepted(step),
  });
}

async function createSomewhere(
  session: Session,
  config: Config,
  name: string,
  found: Survey,
  settings: DeploySettings,
  remains: Remains,
): Promise<Settled> {
  const fallback = found.observed ? [found.observed.cluster.location] : [];
  for (let left = config.location || !found.observed ? found.locations : fallback; ; ) {
    const [location = '', ...rest] = left;
    const place = { name, location };
    const attempt = async (signal: AbortSignal): Promise<Settled> =>
      createCluster({ ...session, signal }, config, place, {
        version: await found.versionIn(location),
        owner: session.owner,
        run: remains.run,
        exclusive: settings.exclusive,
        onSending: () => remains.creating(place),
        onAccepted: () => remains.createAccepted(),
      });
    try {
      const settled = await withAttemptTimeout(
        session,
        rest.length > 0 ? config.attemptTimeout : undefined,
        place,
        attempt,
      );
      // `clusters create` sets streaming only as the cluster's default. If the first pool did not take it, it is told.
      if (!unapplied(config, settled.cluster).some(({ key }) => key === 'imageStreaming')) return settled;
      return await update(
        session,
        config,
        await requireObserved(session, place),
        { prune: 'ignore' },
        remains,
      );
    } catch (error) {
      left = session.signal.aborted ? [] : nextLocations(error, location, rest);
      if (left.length === 0) throw error;
      session.emit({
        type: 'warning',
        message: `${toGketestError(error).message}\nTrying ${left[0]} instead.`,
      });
      remains.abandon(error);
    }
  }
}
