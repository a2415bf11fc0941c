import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { livingProcesses } from '../../src/process/process-table.js';
import { readRecord } from '../../src/sandbox/daemon/record.js';
import {
  locationsOf,
  NO_KUBERNETES,
  pidIn,
  readResult,
  reaperIn,
  reaperLog,
  requestsFor,
  untilEnded,
  untilGone,
  untilLogged,
} from '../cli/run/support.js';
import { eventually } from '../support/eventually.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

let sandbox: TestSandbox;

/** A run in a process group of its own, as a CI job is. Its command ignores SIGTERM, and so does that one's child. */
function startRun(name: string, env: NodeJS.ProcessEnv = { ...sandbox.env, GKETEST_SANDBOX: '1' }) {
  const command = ['sh', '-c', `trap '' TERM; sleep 600 & echo $! > ${name}.pid; wait`];
  const args = ['run', name, ...NO_KUBERNETES, '--result', `${name}.json`, '--', ...command];
  const options = {
    cwd: sandbox.folder,
    env,
    extendEnv: false,
    reject: false,
    detached: true,
    stdin: 'ignore',
  } as const;
  return execa(process.execPath, [packageFile('bin', 'gketest.js'), ...args], options);
}

async function cancelWhileCreating(name: string, createSeconds: number, signal: NodeJS.Signals) {
  await sandbox.fault({ kind: 'slow-operation', request: 'createCluster', seconds: createSeconds });
  const run = startRun(name);
  await eventually(async () => (await locationsOf(sandbox, name)).length > 0);
  run.kill(signal);
  return run;
}

/** An environment whose gcloud holds `clusters create` back until the file NAME.go exists. */
function withSlowCreate(name: string): NodeJS.ProcessEnv {
  const folder = join(sandbox.folder, `${name}-bin`);
  const script = `#!/bin/sh
PATH=\${PATH#*:}
[ "$2 $3" = "clusters create" ] || exec gcloud "$@"
echo $$ > ${name}.gcloud
until [ -e ${name}.go ] || [ ! -e ${name}.gcloud ]; do sleep 0.1; done
exec gcloud "$@" > /dev/null 2>&1`;
  mkdirSync(folder);
  writeFileSync(join(folder, 'gcloud'), script, { mode: 0o755 });
  return { ...sandbox.cloudEnv, PATH: `${folder}${delimiter}${sandbox.cloudEnv.PATH}` };
}

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
});

afterAll(() => sandbox.stop());

test("SIGTERM ends the command's descendants, and the cluster is deleted", async () => {
  const run = startRun('term');
  const descendant = await pidIn(sandbox, 'term.pid');
  run.kill('SIGTERM');
  const { exitCode, stderr } = await run;

  expect(exitCode, stderr).toBe(143);
  expect(livingProcesses(descendant)).toEqual([]);
  const { cleanup, error } = readResult(sandbox, 'term.json');
  expect(error?.code).toBe('interrupted');
  // Which of the two it is depends on how busy this machine is.
  expect(['deleting', 'handed-over']).toContain(cleanup);
  expect(stderr).toContain(cleanup === 'deleting' ? 'The delete was sent' : 'is handed to');
  await untilEnded(reaperIn(stderr));
  expect(await locationsOf(sandbox, 'term')).toEqual([]);
});

test('a run that is cancelled while GKE creates its cluster has it deleted as soon as GKE allows', async () => {
  const { exitCode, stderr } = await cancelWhileCreating('early', 10, 'SIGINT');

  expect(exitCode, stderr).toBe(130);
  await untilEnded(reaperIn(stderr));
  expect(await locationsOf(sandbox, 'early')).toEqual([]);
  expect(reaperLog(sandbox, 'early')).toContain('early in us-east1-b is deleted');
});

test('after SIGKILL of the whole group the cluster is deleted, although the first delete fails', async () => {
  await sandbox.fault({ kind: 'unknown-error', request: 'deleteCluster' });
  const run = startRun('killed');
  await pidIn(sandbox, 'killed.pid');
  process.kill(-Number(run.pid), 'SIGKILL');
  await run;

  expect(readResult(sandbox, 'killed.json')).toMatchObject({
    outcome: 'unfinished',
    cluster: { name: 'killed' },
  });
  await untilLogged(sandbox, 'killed', 'is deleted');
  expect(await requestsFor(sandbox, 'deleteCluster', 'killed')).toHaveLength(2);
  await untilGone(sandbox, 'killed');
});

test('a create that an orphaned gcloud delivers after the kill is undone too', async () => {
  const run = startRun('orphan', withSlowCreate('orphan'));
  await pidIn(sandbox, 'orphan.gcloud');
  run.kill('SIGKILL');
  await run;
  await untilLogged(sandbox, 'orphan', 'may yet be created');
  writeFileSync(join(sandbox.folder, 'orphan.go'), '');

  await untilLogged(sandbox, 'orphan', 'is deleted');
  expect(await requestsFor(sandbox, 'createCluster', 'orphan')).toHaveLength(1);
  expect(await locationsOf(sandbox, 'orphan')).toEqual([]);
});

test("another call's cluster of the same name outlives a cancelled run", async () => {
  const run = startRun('taken', withSlowCreate('taken'));
  await pidIn(sandbox, 'taken.gcloud');
  await sandbox.seedCluster('taken', { labels: { 'gketest-format': '1', 'gketest-run': 'another' } });
  run.kill('SIGHUP');
  const { exitCode, stderr } = await run;

  expect(exitCode, stderr).toBe(129);
  await untilEnded(reaperIn(stderr));
  expect(reaperLog(sandbox, 'taken')).toContain('left alone');
  expect(await requestsFor(sandbox, 'deleteCluster', 'taken')).toEqual([]);
});

// Last, since it stops the sandbox.
test('a create that hangs is handed over, and the background process ends with the sandbox', async () => {
  const { exitCode, stderr } = await cancelWhileCreating('hangs', 2100, 'SIGTERM');
  expect(exitCode, stderr).toBe(143);
  expect(stderr).toMatch(/Deleting cluster hangs in us-east1-b is handed to .*\n.*destroy hangs/);
  expect(readResult(sandbox, 'hangs.json').cleanup).toBe('handed-over');

  expect((await sandbox.gketest(['sandbox', 'stop'])).exitCode).toBe(0);
  await untilEnded(reaperIn(stderr));
  expect(reaperLog(sandbox, 'hangs')).toContain('The sandbox has stopped');
  expect(readRecord(String(sandbox.env.GKETEST_HOME))).toBeUndefined();
});
