// One cluster's way through a deploy: found or not, and from one location to the next.
import { parseDuration } from '../config/duration.js';
import type { Custody } from '../custody/custody.js';
import { GketestError, messageOf } from '../errors.js';
import { step } from '../events.js';
import { readServerConfig } from '../gcloud/clusters.js';
import type { Cluster, ServerConfig } from '../gcloud/replies.js';
import type { Findings } from '../model/findings.js';
import { assertMayChange, type Session } from '../model/session.js';
import { onceIdle } from '../observe/idle.js';
import { sized } from '../observe/sizes.js';
import { needsVersions } from '../plan/cluster/versions.js';
import { AttemptTimeout, afterFailure, itineraryOf } from '../plan/itinerary.js';
import { ahead, backoffMs, sleep, withDeadline } from '../process/wait.js';
import { converge } from '../rounds/converge.js';
import { NameTaken, prepareCreation } from '../rounds/creation.js';
import type { Round, Wish } from '../rounds/round.js';
import { prepareUpdate } from '../rounds/update.js';

/** A wish, with what it takes to make the cluster if there is none. */
export interface Order extends Wish {
  name: string;
  run: string;
  /** Refuse a cluster that exists. */
  exclusive: boolean;
}

const FIRST_LAP_PAUSE_MS = 10_000;
const LONGEST_LAP_PAUSE_MS = 120_000;

/** Where a new cluster may go, in order. */
export function locationsFor(
  { defaultLocation }: Session,
  { location }: Order['config'],
  former?: Cluster,
): string[] {
  return [location ?? former?.location ?? defaultLocation ?? []].flat();
}

/** A location's versions, if the config needs them. */
export function readOffer(
  { gcloud, signal }: Session,
  config: Order['config'],
  location: string | undefined,
): Promise<ServerConfig> | undefined {
  return needsVersions(config) && location ? ahead(readServerConfig(gcloud, location, signal)) : undefined;
}

/** Observes and plans. Whatever can be refused is refused here. `offer` is that of the first location. */
export async function prepare(
  session: Session,
  order: Order,
  custody: Custody,
  { found, offer }: { found: Cluster | undefined; offer?: Promise<ServerConfig> | undefined },
): Promise<Round> {
  // An alias is free again as soon as its cluster is being deleted.
  if (found && (found.name === order.name || found.status !== 'STOPPING')) {
    if (order.exclusive) throw new NameTaken(found, order.name);
    assertMayChange(session, found);
    await custody.hold(found);
    const cluster = await onceIdle(session, found);
    if (cluster) return prepareUpdate(session, order, await sized(session, cluster));
    await custody.letGo(found);
  }
  const [location] = locationsFor(session, order.config, found);
  if (location) return prepareIn(session, order, location, found ? undefined : offer);
  throw new GketestError(
    'bad-input',
    `There is no cluster ${order.name} yet, and no location to create it in.`,
    {
      hint: 'Give --location, set `location` in the config, or run `gcloud config set compute/zone ZONE`.',
    },
  );
}

async function prepareIn(
  session: Session,
  order: Order,
  location: string,
  offer = readOffer(session, order.config, location),
): Promise<Round> {
  return prepareCreation(
    session,
    order,
    { name: order.name, location },
    { run: order.run, offer: await offer },
  );
}

/** Executes. A creation that fails for a reason that need not recur is cleared away and tried again. */
export async function bringUp(
  session: Session,
  order: Order,
  custody: Custody,
  first: Round,
): Promise<Findings | undefined> {
  const { config } = order;
  const { waitForCapacity = 'none' } = config;
  const waitUntil = performance.now() + (waitForCapacity === 'none' ? 0 : parseDuration(waitForCapacity));
  let itinerary = itineraryOf([config.location ?? first.place.location].flat());
  for (let round = first; ; ) {
    const { place, run } = round;
    const timeout = run && itinerary.ahead.length > 1 ? config.attemptTimeout : undefined;
    try {
      const fates = await custody.hold(place, run);
      return await withAttemptTimeout(session, timeout, round, (inner) =>
        converge(inner, order, round, { fates }),
      );
    } catch (error) {
      if (session.signal.aborted) throw error;
      if (error instanceof NameTaken) {
        await custody.letGo(place);
        round = await prepare(session, order, custody, { found: error.cluster });
        continue;
      }
      const next = run && afterFailure(itinerary, error, performance.now() < waitUntil);
      if (!next) throw error;
      const [location = ''] = next.ahead;
      const again = location === place.location || next.lap > itinerary.lap ? 'again' : 'instead';
      session.emit({ type: 'warning', message: `${messageOf(error)}\nTrying ${location} ${again}.` });
      custody.abandon(place, error);
      if (next.lap > itinerary.lap) {
        const pause = Math.min(
          backoffMs(itinerary.lap, FIRST_LAP_PAUSE_MS, LONGEST_LAP_PAUSE_MS),
          waitUntil - performance.now(),
        );
        await step(session.emit, 'Wait for capacity', () => sleep(Math.max(0, pause), session.signal));
      }
      itinerary = next;
      if (!(await custody.cleared({ name: order.name, location }, session.signal))) throw error;
      round = await prepareIn(session, order, location);
    }
  }
}

function withAttemptTimeout<T>(
  session: Session,
  timeout: string | undefined,
  { place }: Round,
  attempt: (session: Session) => Promise<T>,
): Promise<T> {
  if (!timeout) return attempt(session);
  const waitingFor = (): string => `cluster ${place.name} in ${place.location}`;
  return withDeadline({ timeoutMs: parseDuration(timeout), signal: session.signal, waitingFor }, (signal) =>
    attempt({ ...session, signal }).catch((cause: unknown) => {
      throw signal.aborted && !session.signal.aborted
        ? new AttemptTimeout('timeout', messageOf(signal.reason), { cause })
        : cause;
    }),
  );
}
