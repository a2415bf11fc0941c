// `npm start`: a cluster's whole life on the sandbox and then a warm start, in a folder of its own.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { GketestError } from '../errors.js';
import { packageFile } from '../package-files.js';
import { shellLine } from '../process/quote.js';
import { run, start } from '../process/run.js';
import { ensureTools, SANDBOX_TOOLS } from '../sandbox/tools/ensure.js';
import { paint } from './output/colour.js';
import { printLine, printResult, surviveClosedPipes } from './output/streams.js';
import { table } from './render/table.js';
import { elapsed } from './render/time.js';
import { type CliSession, runSession } from './session.js';

const CONFIG = `name: demo
version: 1.33
channel: regular
pools:
  default-pool: {nodes: 1}
  db: {nodes: 2, machineType: n2-standard-8, taints: ["role=db:NoSchedule"]}
  loader: {nodes: 1}
stock: {name: warm, size: 1}
`;

const GET_NODES = ['kubectl', 'get', 'nodes'];
const DEPLOY = ['gketest', '--sandbox', 'deploy'];
const DESTROY = ['gketest', '--sandbox', 'destroy'];
const SCRIPT = [
  DEPLOY,
  GET_NODES,
  ['gketest', '--sandbox', 'resize', '--pool', 'loader', '--nodes', '3'],
  GET_NODES,
  ['gketest', '--sandbox', 'upgrade', '--to', '1.34', '--surge', 'all'],
  GET_NODES,
  DESTROY,
  ['gketest', '--sandbox', 'stock', 'fill'],
  DEPLOY,
  GET_NODES,
  DESTROY,
];
const GKETEST = [process.execPath, packageFile('bin', 'gketest.js')];
const STOP = [...GKETEST, 'sandbox', 'stop'];

/** Nothing of the user's is read or written, and no setting of theirs points the demo elsewhere. */
function privateEnv(env: NodeJS.ProcessEnv, folder: string, binFolder: string): NodeJS.ProcessEnv {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([key]) => !/^GKETEST_|^GITHUB_OUTPUT$/.test(key))),
    GKETEST_HOME: join(folder, 'home'),
    KUBECONFIG: join(folder, 'kubeconfig'),
    KUBECACHEDIR: join(folder, 'kubectl-cache'),
    PATH: `${binFolder}${delimiter}${env.PATH}`,
  };
}

function prompt(line: string): void {
  printLine(`\n${paint('bold', `$ ${line}`)}`);
}

async function demo(session: CliSession): Promise<void> {
  const { signal, emit } = session;
  const { binFolder } = await ensureTools([...SANDBOX_TOOLS], { env: session.env, emit, signal });
  const cwd = await mkdtemp(join(tmpdir(), 'gketest-demo-'));
  const env = privateEnv(session.env, cwd, binFolder);
  // A second Ctrl-C exits without reaching the `finally` below.
  const stopLater = (): void => void start(STOP, { env, detached: true });
  process.once('exit', stopLater);
  try {
    printLine(
      "A cluster's life on the sandbox: real gcloud, kubectl and Kubernetes, simulated GKE and nodes.",
    );
    await writeFile(join(cwd, 'gketest.yaml'), CONFIG);
    prompt('cat gketest.yaml');
    printResult(CONFIG);
    // Its start must not count as the first deploy's time.
    await run([...GKETEST, 'sandbox', 'start'], { env, signal });
    const deploys: string[] = [];
    for (const typed of SCRIPT) {
      prompt(shellLine(typed));
      const command = typed[0] === 'gketest' ? [...GKETEST, ...typed.slice(1)] : typed;
      const started = performance.now();
      const { exitCode } = await run(command, { env, cwd, signal, passthrough: true });
      if (exitCode !== 0) throw new GketestError('failed', `The demo stopped at: ${shellLine(typed)}`);
      if (typed === DEPLOY) deploys.push(elapsed((performance.now() - started) / 1000));
    }
    printLine('\nWithout --sandbox, and with a project and a location, the same commands drive real GKE.\n');
    const [cold = '', warm = ''] = deploys;
    printResult(
      table([
        ['Cold start', cold, 'The sandbox creates a cluster in seconds. GKE takes 5 to 7 minutes.'],
        ['Warm start', warm, 'Taken from the stock, with no wait for GKE.'],
      ]),
    );
  } finally {
    // No signal here: this must also run after Ctrl-C.
    const stopped = await run(STOP, { env });
    process.off('exit', stopLater);
    if (stopped.exitCode === 0) {
      await rm(cwd, { recursive: true, force: true, maxRetries: 3 });
      printLine('The sandbox is stopped and its files are removed.');
    } else emit({ type: 'warning', message: `The sandbox in ${cwd} did not stop: ${stopped.stderr.trim()}` });
  }
}

surviveClosedPipes();
await runSession({}, [], {}, demo);
