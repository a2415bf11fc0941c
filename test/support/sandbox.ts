import { join } from 'node:path';
import { execa, type ResultPromise } from 'execa';
import { packageFile } from '../../src/package-files.js';
import { poll } from '../../src/process/wait.js';
import { connectSandbox } from '../../src/sandbox/client.js';
import { control, stopDaemon } from '../../src/sandbox/daemon/control.js';
import type { ArmedFault, Fault } from '../../src/sandbox/faults/armed.js';
import type { OperationView } from '../../src/sandbox/gke/operation-view.js';
import type { ApiRequest } from '../../src/sandbox/kubernetes/contract.js';
import type { ReceivedRequest } from '../../src/sandbox/server/route.js';
import type { OperationRecord, Snapshot } from '../../src/sandbox/server/snapshot.js';
import type { Settings, SettingsChange } from '../../src/sandbox/settings.js';
import { loopbackEnv } from './loopback.js';
import { makeScratch, removeScratch } from './scratch.js';

export interface RunOptions {
  /** Added to the environment. */
  env?: NodeJS.ProcessEnv;
  input?: string;
  cwd?: string;
}

export interface SeedOptions {
  project?: string;
  location?: string;
  labels?: Record<string, string>;
  /** Default false, whatever the settings say. */
  controlPlane?: boolean;
  /** More fields of GKE's Cluster message. */
  cluster?: object;
}

// biome-ignore lint/suspicious/noExplicitAny: tests pick at replies of many shapes
type Reply = any;

/** Never rejects: look at `exitCode`. */
export type Subprocess = ResultPromise<{ reject: false }>;

export interface TestSandbox extends AsyncDisposable {
  /** A temporary folder, which holds HOME and GKETEST_HOME and is the commands' working folder. */
  folder: string;
  /** For `--sandbox` and `sandbox: true`. Add GKETEST_SANDBOX_ACCOUNT to be somebody else. */
  env: NodeJS.ProcessEnv;
  /** Points plain gcloud at the sandbox, and gketest without `--sandbox`, which then takes it for GKE. */
  cloudEnv: NodeJS.ProcessEnv;
  url: string;
  /** A bearer token that never expires, good for the cloud and for every cluster. */
  token: string;
  /** `cloudEnv`, logged in as another account. */
  cloudEnvAs(account: string): Promise<NodeJS.ProcessEnv>;
  gcloud(args: string[], options?: RunOptions): Subprocess;
  /** Runs bin/gketest.js with GKETEST_SANDBOX=1. */
  gketest(args: string[], options?: RunOptions): Subprocess;
  /** What the cloud received, token requests included. */
  requests(): Promise<ReceivedRequest[]>;
  operations(): Promise<OperationRecord[]>;
  state(): Promise<Snapshot>;
  /** What a cluster's API server received from users. */
  apiRequests(cluster: string): Promise<ApiRequest[]>;
  /** A REST call, such as `GET /v1/projects/sandbox/locations/-/clusters`. A refusal throws "STATUS: message". */
  api(method: string, path: string, body?: unknown): Promise<Reply>;
  /** A GKE call that starts an operation. Resolves with that operation once it is done, failed or not. */
  operate(method: string, path: string, body?: unknown): Promise<OperationView>;
  /** Makes a cluster of one node without gcloud. Resolves with its path for `api`. */
  seedCluster(name: string, options?: SeedOptions): Promise<string>;
  fault(fault: Fault): Promise<ArmedFault[]>;
  clearFaults(): Promise<void>;
  configure(settings: SettingsChange): Promise<Settings>;
  /** Ends every process and removes the folder. */
  stop(): Promise<void>;
}

/** A sandbox of the test's own, where operations take next to no time unless `settings` say otherwise. */
export async function startSandbox(settings: SettingsChange = {}): Promise<TestSandbox> {
  const folder = makeScratch();
  const home = join(folder, 'state');
  const env = { ...loopbackEnv(folder), GKETEST_HOME: home };
  const connect = (account?: string) =>
    connectSandbox({ env: { ...env, GKETEST_SANDBOX_ACCOUNT: account }, home, emit: () => {} });
  const asCloud = ({ GKETEST_SANDBOX, ...rest }: NodeJS.ProcessEnv): NodeJS.ProcessEnv => rest;
  const { daemon, env: connected } = await connect();
  const cloudEnv = asCloud(connected);

  const run = (base: NodeJS.ProcessEnv, program: string, args: string[], options: RunOptions = {}) =>
    execa(program, args, {
      cwd: options.cwd ?? folder,
      env: { ...base, ...options.env },
      extendEnv: false,
      reject: false,
      ...(options.input === undefined ? { stdin: 'ignore' } : { input: options.input }),
    }) as Subprocess;

  const sandbox: TestSandbox = {
    folder,
    env,
    cloudEnv,
    url: daemon.url,
    token: daemon.secret,
    cloudEnvAs: async (account) => asCloud((await connect(account)).env),
    gcloud: (args, options) => run(cloudEnv, 'gcloud', ['--quiet', ...args], options),
    gketest: (args, options) =>
      run(
        { ...env, GKETEST_SANDBOX: '1' },
        process.execPath,
        [packageFile('bin', 'gketest.js'), ...args],
        options,
      ),
    requests: () => control(daemon, 'GET', 'requests'),
    operations: () => control(daemon, 'GET', 'operations'),
    state: () => control(daemon, 'GET', 'state'),
    apiRequests: (cluster) => control(daemon, 'GET', `api-requests/${cluster}`),
    async api(method, path, body) {
      const headers = { authorization: `Bearer ${daemon.secret}` };
      const response = await fetch(new URL(path, daemon.url), {
        method,
        headers,
        body: JSON.stringify(body),
      });
      const reply: Reply = await response.json();
      if (!response.ok) throw new Error(`${response.status}: ${reply.error.message}`);
      return reply;
    },
    async operate(method, path, body) {
      let operation: OperationView = await sandbox.api(method, path, body);
      const pace = { timeoutMs: 240_000, intervalMs: 20, maxIntervalMs: 200 };
      await poll({ what: `${method} ${path}`, ...pace }, async () => {
        operation = await sandbox.api('GET', operation.selfLink);
        return operation.status === 'DONE' ? undefined : operation.status;
      });
      return operation;
    },
    async seedCluster(name, { project = 'sandbox', location = 'us-east1-b', ...options } = {}) {
      const clusters = `/v1/projects/${project}/locations/${location}/clusters`;
      const cluster = { name, initialNodeCount: 1, resourceLabels: options.labels, ...options.cluster };
      await sandbox.operate('POST', `${clusters}?controlPlane=${options.controlPlane ?? false}`, { cluster });
      return `${clusters}/${name}`;
    },
    fault: (fault) => control(daemon, 'POST', 'faults', fault),
    clearFaults: () => control(daemon, 'DELETE', 'faults'),
    configure: (change) => control(daemon, 'PATCH', 'settings', change),
    async stop() {
      await stopDaemon(home);
      await removeScratch(folder);
    },
    [Symbol.asyncDispose]: () => sandbox.stop(),
  };
  await sandbox.configure({ operationSeconds: 0.02 });
  await sandbox.configure(settings);
  return sandbox;
}
