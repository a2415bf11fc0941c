import { GketestError, messageOf } from '../../errors.js';
import { isAlive } from '../../process/liveness.js';
import { poll } from '../../process/wait.js';
import { clearStaleState } from './launch.js';
import { type Daemon, findDaemon, logPath } from './record.js';

/** Calls one of the endpoints that the sandbox has and Google has not. */
export async function control<T>(daemon: Daemon, method: string, path: string, body?: unknown): Promise<T> {
  const response = await fetch(`${daemon.url}/sandbox/${path}`, {
    method,
    headers: { authorization: `Bearer ${daemon.secret}`, connection: 'close' },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  }).catch((cause: unknown) => {
    throw new GketestError('environment', `The sandbox does not answer: ${messageOf(cause)}`, {
      hint: `See ${logPath(daemon.folder)}, then run: gketest sandbox stop`,
      cause,
    });
  });
  const reply: unknown = await response.json();
  if (response.ok) return reply as T;
  const { message } = (reply as { error: { message: string } }).error;
  throw new GketestError(response.status === 400 ? 'bad-input' : 'failed', message);
}

/** Ends the daemon with its clusters. Returns whether one was running. */
export async function stopDaemon(home: string): Promise<boolean> {
  const daemon = findDaemon(home);
  if (daemon) {
    await endWith(daemon, 'SIGTERM').catch(() => endWith(daemon, 'SIGKILL'));
  }
  await clearStaleState(home);
  return daemon !== undefined;
}

async function endWith(daemon: Daemon, signal: NodeJS.Signals): Promise<void> {
  if (!isAlive(daemon.process)) return;
  process.kill(daemon.process.pid, signal);
  await poll(
    { what: 'the sandbox to stop', timeoutMs: 30_000, intervalMs: 20, maxIntervalMs: 200 },
    async () => (isAlive(daemon.process) ? `process ${daemon.process.pid} is still there` : undefined),
  );
}
