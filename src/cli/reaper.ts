// The background process of src/custody/claims.ts. Its output goes to a log file.
// Everything is loaded now: by the time it wakes, the job may have removed or replaced this package.
import { existsSync, rmSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { Orders } from '../custody/claims.js';
import { toGketestError } from '../errors.js';
import type { Emit } from '../events.js';
import { reapClaim } from '../library/reap.js';
import { gketestHome } from '../process/home.js';
import { isAlive } from '../process/liveness.js';
import { readRecord } from '../sandbox/daemon/record.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];
const SANDBOX_LOOK_MS = 500;

const { env } = process;
const folder = process.cwd();
const daemon = readRecord(gketestHome(env));

function log(message: string): void {
  console.log(`${new Date().toISOString()} ${message}`);
}

const emit: Emit = (event) => {
  if (event.type === 'step-start') log(event.description);
  if (event.type === 'step-progress') log(event.detail);
  if (event.type === 'note' || event.type === 'warning') log(event.message);
};

/** A signal that is sent to all of a job's processes is the very reason for this one, so it sleeps through it. */
async function lastOrders(): Promise<Orders | undefined> {
  const ignore = (): void => {};
  for (const name of SIGNALS) process.on(name, ignore);
  const lastWholeLine = (await text(process.stdin)).split('\n').at(-2);
  for (const name of SIGNALS) process.off(name, ignore);
  return lastWholeLine ? JSON.parse(lastWholeLine) : undefined;
}

/** A sandbox that has stopped took its clusters with it. */
function whileCloudLasts({ site }: Orders): AbortSignal {
  const controller = new AbortController();
  const look = (): void => {
    if (!daemon || !isAlive(daemon.process)) controller.abort();
  };
  if (site.contextPrefix === 'sandbox') {
    look();
    setInterval(look, SANDBOX_LOOK_MS).unref();
  }
  return controller.signal;
}

async function carryOut(orders: Orders): Promise<void> {
  // gcloud does not start in a folder that has been removed.
  if (!existsSync(folder)) process.chdir('/');
  const signal = whileCloudLasts(orders);
  const outcomes = orders.claims.map(async (claim) => {
    try {
      log(await reapClaim(orders, claim, { env, emit, signal }));
    } catch (thrown) {
      const { message, hint } = toGketestError(thrown);
      log(signal.aborted ? 'The sandbox has stopped.' : `Giving up. ${message}\n${hint}`);
    }
  });
  await Promise.all(outcomes);
}

const orders = await lastOrders();
if (orders?.claims.length === 0) rmSync(orders.log, { force: true });
else if (orders) await carryOut(orders);
