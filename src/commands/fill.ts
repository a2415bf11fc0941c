import { join } from 'node:path';
import type { Workload } from '../addons/workload.js';
import { regionOf } from '../config/location.js';
import { madeUpName } from '../config/names.js';
import type { Config } from '../config/types.js';
import { Custody, type CustodySettings } from '../custody/custody.js';
import { GketestError, messageOf } from '../errors.js';
import { execute } from '../execute/execute.js';
import { ClaimLost } from '../execute/stock.js';
import type { Place } from '../gcloud/clusters.js';
import { aboutMember } from '../model/group.js';
import type { Session } from '../model/session.js';
import { RETIRING, type StockedConfig } from '../model/stock.js';
import type { FillResult } from '../model/stock-report.js';
import { checkMachine } from '../observe/preflight.js';
import { specOf, survey } from '../observe/stock.js';
import { planOffer, planRefill, type Refill, stockingConfig } from '../plan/stock.js';
import { bringUp, locationsFor, prepare } from '../provision/cluster.js';
import { newRunId } from './deploy.js';
import { concluded, listStocked, recorded, retireInto } from './stock.js';

/** Brings a stock to its size: builds what is missing and retires what no job should get, all side by side. */
export async function fillStock(
  session: Session,
  config: StockedConfig,
  settings: CustodySettings,
): Promise<FillResult> {
  const { name, size, maxAge } = config.stock;
  const [{ clusters, unreachable }, spec, workloads] = await Promise.all([
    listStocked(session, { name }),
    specOf(session, config),
    size > 0 ? checkMachine(session, config) : [],
  ]);
  const refill = planRefill(await survey(session, clusters, () => maxAge), config, spec);
  if (refill.toBuild > 0) assertCanBuild(session, config, unreachable);
  const result: FillResult = {
    name,
    size,
    ready: 0,
    building: 0,
    built: [],
    deleted: [],
    skipped: [],
    failed: [],
    unreachable,
  };
  const retireAll = ({ toRetire }: Refill): Promise<void>[] =>
    toRetire.map(({ standing, reason }) => retireInto(session, standing, reason, result));
  const builds = Array.from({ length: refill.toBuild }, () => madeUpName(name)).map((cluster) =>
    recorded(cluster, result, async () => {
      const own = { ...stockingConfig(config, spec), name: cluster };
      const place = await build(aboutMember(session, cluster), own, workloads, settings);
      if (place) result.built.push(place);
    }),
  );
  await Promise.all([...builds, ...retireAll(refill)]);

  // Another fill may have built the same shortfall meanwhile. Whichever ends last sees the whole surplus.
  let final = { ...refill, ready: refill.ready + result.built.length };
  if (result.built.length > 0 && !session.signal.aborted) {
    const handled = refill.toRetire.map(({ standing }) => standing.cluster.name);
    const rest = (await listStocked(session, { name })).clusters.filter(
      (each) => !handled.includes(each.name),
    );
    final = planRefill(await survey(session, rest, () => maxAge), config, spec);
    // A fill of a newer config may be at work too, and its clusters are not this one's to judge.
    await Promise.all(retireAll({ ...final, toRetire: final.toRetire.filter(({ surplus }) => surplus) }));
  }
  return concluded(session, { ...result, ready: final.ready, building: final.building });
}

function assertCanBuild(session: Session, config: StockedConfig, unreachable: string[]): void {
  const locations = locationsFor(session, config);
  if (locations.length === 0) {
    throw new GketestError('bad-input', `Stock ${config.stock.name} has no location to be built in.`, {
      hint: 'Give --location, or set `location` in the config.',
    });
  }
  const silent = unreachable.filter((zone) => locations.includes(zone) || locations.includes(regionOf(zone)));
  if (silent.length === 0) return;
  const message = `Cannot count the clusters of stock ${config.stock.name}: ${silent.join(', ')} did not answer.`;
  throw new GketestError('failed', message, { hint: 'Run it again later.' });
}

/** A cluster is deleted if its build fails or is killed. It is let go before any job can claim it. */
async function build(
  outer: Session,
  config: Config & { name: string },
  workloads: Workload[],
  { artifacts, keepOnFailure }: CustodySettings,
): Promise<Place | undefined> {
  const { name } = config;
  const custody = new Custody(outer, {
    keepOnFailure,
    artifacts: artifacts && join(artifacts, name),
    guarded: true,
  });
  const order = { config, workloads, name, run: newRunId(), exclusive: true };
  const { place, findings } = await custody.over(() =>
    custody.rollingBack(outer, async (session) => {
      const round = await prepare(session, order, custody, { found: undefined });
      const findings = await bringUp(session, order, custody, round);
      return { place: { name, location: (findings?.cluster ?? round.place).location }, findings };
    }),
  );
  try {
    await execute(outer, planOffer(place, findings?.expectations));
  } catch (error) {
    if (!(error instanceof ClaimLost)) throw unoffered(outer, place, error);
    // The reply was lost and a job has it already, or a drain came first.
    if (error.holder === RETIRING) return undefined;
  }
  return findings && place;
}

/** It may be in stock all the same, so it is not deleted without its claim. */
function unoffered(
  { program, interruption }: Session,
  { name, location }: Place,
  cause: unknown,
): GketestError {
  const message = `Cluster ${name} in ${location} is built, but may not be in stock: ${messageOf(cause)}`;
  const hint = `If \`${program.join(' ')} stock list\` does not show it as ready, \`stock drain\` deletes it.`;
  return new GketestError(interruption.aborted ? 'interrupted' : 'leaked', message, { hint, cause });
}
