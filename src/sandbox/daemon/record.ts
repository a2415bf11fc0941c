import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive, type ProcessIdentity } from '../../process/liveness.js';
import { replaceFile } from '../../process/replace-file.js';

/** How clients find the daemon. */
export interface Daemon {
  format: 1;
  process: ProcessIdentity;
  url: string;
  /** Made up at start. Good for every request, and the root of each account's refresh token. */
  secret: string;
  /** This daemon's files. The name is new at each start, so no cached token outlives its issuer. */
  folder: string;
}

/** The sandbox's own GKETEST_HOME. */
export function sandboxHome(home: string): string {
  return join(home, 'sandbox');
}

export function daemonsFolder(home: string): string {
  return join(sandboxHome(home), 'daemon');
}

export function recordPath(home: string): string {
  return join(daemonsFolder(home), 'record.json');
}

export function logPath(folder: string): string {
  return join(folder, 'daemon.log');
}

export function writeRecord(home: string, daemon: Daemon): void {
  replaceFile(recordPath(home), JSON.stringify(daemon));
}

/** The record, whether or not its daemon still lives. */
export function readRecord(home: string): Daemon | undefined {
  try {
    const daemon = JSON.parse(readFileSync(recordPath(home), 'utf8')) as Daemon;
    return daemon.process.pid > 0 ? daemon : undefined;
  } catch {
    return undefined;
  }
}

/** Finding the daemon counts as using it, so that it does not retire just before the first request. */
export function findDaemon(home: string): Daemon | undefined {
  try {
    utimesSync(recordPath(home), new Date(), new Date());
  } catch {
    return undefined;
  }
  const daemon = readRecord(home);
  return daemon && isAlive(daemon.process) ? daemon : undefined;
}

/** For SSL_CERT_DIR, so that kubectl trusts the clusters' DNS endpoints. */
export function trustFolder(folder: string): string {
  return join(folder, 'trusted');
}
