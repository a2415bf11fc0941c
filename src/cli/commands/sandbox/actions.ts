import { join } from 'node:path';
import { gketestHome } from '../../../process/home.js';
import { shellWord } from '../../../process/quote.js';
import { connectSandbox, type SandboxConnection } from '../../../sandbox/client.js';
import { control, stopDaemon } from '../../../sandbox/daemon/control.js';
import { type Daemon, findDaemon, logPath } from '../../../sandbox/daemon/record.js';
import type { Snapshot } from '../../../sandbox/server/snapshot.js';
import { DEFAULT_SETTINGS } from '../../../sandbox/settings.js';
import { ensureTools, SANDBOX_TOOLS } from '../../../sandbox/tools/ensure.js';
import { prose } from '../../output/wrap.js';
import { table } from '../../render/table.js';
import type { CliSession } from '../../session.js';
import { faultTable } from './fault-table.js';
import type { StartFlags } from './options.js';

export function connect({ env, emit, signal }: CliSession): Promise<SandboxConnection> {
  return connectSandbox({ env, home: gketestHome(env), emit, signal });
}

export async function install({ env, emit, signal, result }: CliSession): Promise<void> {
  const { paths } = await ensureTools(SANDBOX_TOOLS, { env, emit, signal });
  result({ tools: paths }, table(Object.entries(paths)));
}

export async function start(session: CliSession<StartFlags>): Promise<void> {
  const { daemon } = await connect(session);
  const named = Object.entries(session.flags).filter(([name]) => name in DEFAULT_SETTINGS);
  await control(daemon, 'PATCH', 'settings', Object.fromEntries(named));
  await describe(session, daemon);
}

export async function status(session: CliSession): Promise<void> {
  const daemon = findDaemon(gketestHome(session.env));
  if (daemon) await describe(session, daemon);
  else session.result({ running: false }, 'The sandbox is not running.');
}

async function describe(session: CliSession, daemon: Daemon): Promise<void> {
  const { settings, faults, ...state } = await control<Snapshot>(daemon, 'GET', 'state');
  const clusters = state.clusters.map(({ name, project, location, status, currentMasterVersion }) => ({
    name,
    project,
    location: String(location),
    status,
    version: currentMasterVersion,
  }));
  const {
    url,
    process: { pid },
  } = daemon;
  const log = logPath(daemon.folder);
  const sections = [
    prose(`The sandbox is running at ${url}, as process ${pid}. Its log is ${log}`),
    clusters.length > 0 &&
      table([['NAME', 'PROJECT', 'LOCATION', 'STATUS', 'VERSION'], ...clusters.map(Object.values)]),
    faults.length > 0 && faultTable(faults),
  ];
  session.result(
    { running: true, url, pid, log, settings, clusters, faults },
    sections.filter(Boolean).join('\n\n'),
  );
}

export async function env(session: CliSession): Promise<void> {
  const { env: whole, credentialEnv, daemon } = await connect(session);
  const { PATH, SSL_CERT_DIR, GKETEST_SANDBOX, CLOUDSDK_CORE_PROJECT, CLOUDSDK_COMPUTE_ZONE } = whole;
  // gcloud names a sandbox cluster's entry as it would a real one's, so it gets a kubeconfig of its own.
  const KUBECONFIG = join(daemon.folder, 'kubeconfig');
  const set = {
    ...credentialEnv,
    PATH,
    SSL_CERT_DIR,
    GKETEST_SANDBOX,
    CLOUDSDK_CORE_PROJECT,
    CLOUDSDK_COMPUTE_ZONE,
    KUBECONFIG,
  };
  const unset = Object.keys(session.env).filter((name) => !(name in whole) && /^\w+$/.test(name));
  const lines = [
    ...unset.map((name) => `unset ${name}`),
    ...Object.entries(set).map(([name, value = '']) => `export ${name}=${shellWord(value)}`),
  ];
  session.result({ set, unset }, lines.join('\n'));
}

export async function stop(session: CliSession): Promise<void> {
  const stopped = await stopDaemon(gketestHome(session.env));
  session.result(
    { running: false, stopped },
    stopped ? 'The sandbox is stopped.' : 'The sandbox was not running.',
  );
}
