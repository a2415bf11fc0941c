import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import {
  junitVerdicts,
  locationsOf,
  NO_KUBERNETES,
  readResult,
  reaperIn,
  reaperLog,
  requestsFor,
  untilEnded,
} from '../cli/run/support.js';
import { eventually } from '../support/eventually.js';
import { writesDuring } from '../support/outcomes.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';
import { readStepOutputs } from '../support/step-outputs.js';

const REPORTS = ['--result', 'out/result.json', '--junit', 'out/junit.xml'];
let sandbox: TestSandbox;
const inFolder = (...path: string[]): string => join(sandbox.folder, ...path);
const result = () => readResult(sandbox, 'out/result.json');
const verdicts = () => junitVerdicts(sandbox, 'out/junit.xml');
const run = (args: string[], command: string[]) =>
  sandbox.gketest(['run', ...NO_KUBERNETES, ...REPORTS, ...args, '--', ...command]);

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});
afterEach(() => sandbox.clearFaults());
afterAll(() => sandbox.stop());

test('the command gets a working cluster, its own input and output, and nothing is left', async () => {
  await sandbox.configure({ controlPlanes: true });
  const userConfig = inFolder('user-kubeconfig');
  writeFileSync(userConfig, 'not even: [yaml');
  const script = `set -e; cat; cd /
    kubectl get nodes --no-headers | wc -l | tr -d ' '
    "$0" "$1" kubectl -- config current-context
    gcloud container clusters describe "$GKETEST_CLUSTER" --project "$GKETEST_PROJECT" --location "$GKETEST_LOCATION" --format 'value(status)'`;
  const started = Date.now();
  const { exitCode, stdout, stderr } = await sandbox.gketest(
    [
      '--sandbox',
      'run',
      '--nodes',
      '2',
      ...REPORTS,
      '--',
      'sh',
      '-c',
      script,
      process.execPath,
      packageFile('bin', 'gketest.js'),
    ],
    {
      input: 'typed\n',
      env: { GKETEST_SANDBOX: undefined, KUBECONFIG: userConfig, GITHUB_OUTPUT: inFolder('outputs') },
    },
  );
  await sandbox.configure({ controlPlanes: false });

  expect(exitCode, stderr).toBe(0);
  const { name = '', context, expiresAt } = result().cluster ?? {};
  expect(stdout).toBe(`typed\n2\n${context}\nRUNNING`);
  expect(stderr).toMatch(/Took .*: GKE .*, command /);
  expect(result()).toMatchObject({
    outcome: 'passed',
    exitCode: 0,
    commandExitCode: 0,
    error: null,
    cleanup: 'deleted',
  });
  expect(Math.round((Date.parse(String(expiresAt)) - started) / 3_600_000)).toBe(4);
  expect(verdicts()).toEqual({ deploy: 'passed', command: 'passed', destroy: 'passed' });
  expect(readStepOutputs(inFolder('outputs'))).toMatchObject({ name, location: 'us-east1-b' });
  expect(readFileSync(userConfig, 'utf8')).toBe('not even: [yaml');
  expect(await locationsOf(sandbox, name)).toEqual([]);
  await eventually(() => reaperLog(sandbox, name) === undefined);
});

test("a command's exit code passes through, even one that gketest uses, and diagnostics come before the delete", async () => {
  const { exitCode, stderr } = await run(
    ['fails', '--artifacts', 'logs'],
    ['sh', '-c', 'rm -r out; exit 15'],
  );
  expect(exitCode, stderr).toBe(15);
  expect(result()).toMatchObject({ outcome: 'failed', commandExitCode: 15, error: null, cleanup: 'deleted' });
  expect(verdicts()).toEqual({ deploy: 'passed', command: 'failure', destroy: 'passed' });
  expect(JSON.parse(readFileSync(inFolder('logs', 'cluster.json'), 'utf8')).status).toBe('RUNNING');
  expect(await locationsOf(sandbox, 'fails')).toEqual([]);
});

test('--keep-on-failure keeps the cluster, and a second run refuses its name and leaves it alone', async () => {
  const first = await run(['kept', '--keep-on-failure'], ['false']);
  expect(first.exitCode, first.stderr).toBe(1);
  expect(first.stderr).toContain('gketest --sandbox destroy kept');
  expect(result().cleanup).toBe('kept');
  await eventually(() => reaperLog(sandbox, 'kept') === undefined);

  const writes = await writesDuring(sandbox, async () => {
    expect((await run(['kept'], ['touch', 'ran'])).exitCode).toBe(14);
    expect((await run(['kept', '--dry-run'], ['true'])).exitCode).toBe(14);
  });
  expect(writes).toEqual([]);
  expect(result()).toMatchObject({ outcome: 'error', error: { code: 'refused' }, cleanup: 'none' });
  expect(existsSync(inFolder('ran'))).toBe(false);
  expect(await locationsOf(sandbox, 'kept')).toEqual(['us-east1-b']);
});

test('a broken cluster is told from a failed test', async () => {
  await sandbox.fault({ kind: 'stockout', message: '[GCE_STOCKOUT] <b> & "\u0001"' });
  const { exitCode, stderr } = await run(['broken'], ['true']);
  expect(exitCode, stderr).toBe(11);
  expect(result()).toMatchObject({ outcome: 'error', commandExitCode: null, error: { code: 'no-capacity' } });
  expect(verdicts()).toEqual({ deploy: 'error', command: 'skipped', destroy: 'skipped' });
  expect(await locationsOf(sandbox, 'broken')).toEqual([]);
});

test("a failed delete outranks the command's code, and is tried again in the background", async () => {
  await sandbox.fault({ kind: 'permission', request: 'deleteCluster', times: 2 });
  const { exitCode, stderr } = await run(['leaks'], ['sh', '-c', 'exit 3']);
  expect(exitCode, stderr).toBe(15);
  expect(result()).toMatchObject({
    commandExitCode: 3,
    cleanup: 'leaked',
    error: { hint: expect.stringContaining('destroy leaks') },
  });
  expect(verdicts()).toEqual({ deploy: 'passed', command: 'failure', destroy: 'error' });
  await untilEnded(reaperIn(stderr));
  expect(await requestsFor(sandbox, 'deleteCluster', 'leaks')).toHaveLength(3);
  expect(await locationsOf(sandbox, 'leaks')).toEqual([]);
});

test('--timeout stops the run, but not the cleaning up', async () => {
  const { exitCode, stderr } = await run(['late', '--timeout', '15s'], ['sleep', '600']);
  expect(exitCode, stderr).toBe(12);
  expect(result().error?.code).toBe('timeout');
  expect(await locationsOf(sandbox, 'late')).toEqual([]);
});

test('a cluster that the command made under the same name is not deleted', async () => {
  const script = '"$0" "$1" destroy && "$0" "$1" deploy --set waitFor=none';
  const { exitCode, stderr } = await run(
    ['again'],
    ['sh', '-c', script, process.execPath, packageFile('bin', 'gketest.js')],
  );
  expect(exitCode, stderr).toBe(0);
  expect(stderr).toContain('left alone');
  expect(await locationsOf(sandbox, 'again')).toEqual(['us-east1-b']);
  expect(existsSync(join(String(sandbox.env.HOME), '.kube', 'config'))).toBe(false);
});

test('--dry-run shows the plan, and neither runs nor writes anything', async () => {
  mkdirSync(inFolder('dry'));
  const writes = await writesDuring(sandbox, async () => {
    const args = ['run', ...NO_KUBERNETES, ...REPORTS, '--dry-run', '--', 'touch', 'ran'];
    const { exitCode, stdout } = await sandbox.gketest(args, { cwd: inFolder('dry') });
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/clusters create[\s\S]*touch ran/);
  });
  expect(writes).toEqual([]);
  expect(readdirSync(inFolder('dry'))).toEqual([]);
});

test.each([
  [['--', 'no-such-program'], 10, 'no-such-program was not found'],
  [['--', './out'], 10, 'Cannot start ./out'],
  [['--', 'npm test'], 2, 'without a shell'],
  [['--json', '--', 'true'], 2, '--json'],
  [['true'], 2, 'after --'],
  [['--junit', '.', '--', 'true'], 2, '--junit file'],
  [['--result', '/dev/null/result.json', '--', 'true'], 2, '--result file'],
  [['--result', 'same', '--junit', './same', '--', 'true'], 2, 'both name'],
])('run %j is refused before GKE is asked anything', async (args, code, message) => {
  mkdirSync(inFolder('out'), { recursive: true });
  const before = (await sandbox.requests()).length;
  const { exitCode, stderr } = await sandbox.gketest(['run', ...args]);
  expect(stderr).toContain(message);
  expect(exitCode).toBe(code);
  expect(await sandbox.requests()).toHaveLength(before);
});

test('a fault in the config is in the reports too', async () => {
  expect((await run(['--set', 'colour=red'], ['true'])).exitCode).toBe(2);
  expect(result()).toMatchObject({ exitCode: 2, error: { code: 'bad-input' }, cluster: null });
  expect(verdicts().deploy).toBe('error');
});

test('a report on stdout is written once', async () => {
  const { stdout } = await sandbox.gketest(['run', '--result', '/dev/stdout', '--', 'no-such-program']);
  expect(JSON.parse(String(stdout))).toMatchObject({ outcome: 'error', exitCode: 10 });
});
