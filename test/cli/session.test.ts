// Signals, closed pipes and terminals, on clusters that need no control plane.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { poll } from '../../src/process/wait.js';
import { startSandbox, type TestSandbox } from '../support/sandbox.js';

let sandbox: TestSandbox;

beforeAll(async () => {
  sandbox = await startSandbox({ controlPlanes: false });
  writeFileSync(join(sandbox.folder, 'gketest.yaml'), 'waitFor: none');
});
afterAll(() => sandbox?.stop());

async function statusOf(name: string): Promise<string | undefined> {
  return (await sandbox.state()).clusters.find((cluster) => cluster.name === name)?.status;
}

test('a deploy goes on to its end when nobody reads its output', async () => {
  const deploy = sandbox.gketest(['deploy', 'unread', '--verbose', '--no-merge-kubeconfig']);
  deploy.stdout.destroy();
  deploy.stderr.destroy();
  expect((await deploy).exitCode).toBe(0);
  expect(await statusOf('unread')).toBe('RUNNING');
  expect(existsSync(sandbox.env.KUBECONFIG as string)).toBe(false);
});

test('extend moves the expiry, and list shows the time left, whatever location the config has', async () => {
  const extended = await sandbox.gketest(['extend', 'unread', '--ttl', '49h30m']);
  expect(extended.stdout).toMatch(/^Cluster unread expires: \S+Z \(2d01h\)$/);
  const { stdout } = await sandbox.gketest(['list', '-f', '-'], { input: 'location: us-west1-a' });
  expect(stdout).toMatch(/^NAME .* OWNER +AGE +TIME LEFT\nunread +us-east1-b +RUNNING .* 2d01h$/);
});

test('a list of locations finds the cluster wherever it is', async () => {
  const input = 'name: unread\nlocation: [us-west1-a, us-east1-b]';
  const { stdout } = await sandbox.gketest(['destroy', '-f', '-', '--json'], { input });
  expect(JSON.parse(stdout)).toMatchObject({ name: 'unread', status: 'deleted' });
});

test('an interrupted deploy keeps its cluster, and says how to resume it, without secrets', async () => {
  await sandbox.configure({ operationSeconds: { createCluster: 600 } });
  const deploy = sandbox.gketest('deploy slow --json --nodes 2 --set metadata.password=hunter22'.split(' '));
  await poll({ what: 'the create', timeoutMs: 120_000 }, async () =>
    (await statusOf('slow')) ? undefined : 'not sent',
  );
  deploy.kill('SIGTERM');
  const { exitCode, stdout, stderr } = await deploy;
  const { error } = JSON.parse(stdout);
  expect(error).toMatchObject({ code: 'interrupted', message: expect.stringContaining('slow') });
  expect(error.hint).toMatch(/gketest .*deploy slow.* --set 'metadata.password=\*\*\*' --nodes 2/);
  expect(error.hint).toMatch(/gketest .*destroy slow/);
  expect(stderr).not.toContain('hunter22');
  expect(exitCode).toBe(143);
  expect(await statusOf('slow')).toBe('PROVISIONING');
});

test('--timeout is exit code 12', async () => {
  const { exitCode, stdout } = await sandbox.gketest(['deploy', 'slow', '--timeout', '1s', '--json']);
  expect(JSON.parse(stdout).error.code).toBe('timeout');
  expect(exitCode).toBe(12);
});

/** Runs gketest on a pseudo-terminal, and presses Ctrl-C once the screen has matched `pattern`. */
async function onTerminal(args: string[], pattern: string, env: NodeJS.ProcessEnv) {
  const command = [process.execPath, packageFile('bin', 'gketest.js'), '--sandbox', ...args];
  // gcloud needs Python, so it is there.
  return execa('python3', [packageFile('test', 'cli', 'press-ctrl-c.py'), pattern, ...command], {
    cwd: sandbox.folder,
    env: {
      ...sandbox.env,
      PATH: sandbox.cloudEnv.PATH,
      CI: undefined,
      NO_COLOR: undefined,
      FORCE_COLOR: undefined,
      ...env,
    },
    extendEnv: false,
    reject: false,
  });
}

test('a terminal has a live line with the elapsed time, and its cursor back after Ctrl-C', async () => {
  const { stdout: screen, exitCode } = await onTerminal(['deploy', 'slow'], '[⠋-⠿] (?!Ask)[^\\n]* \\d+s', {
    TERM: 'xterm',
    NO_COLOR: '1',
  });
  const [hide, show] = ['\u001b[?25l', '\u001b[?25h'];
  expect(screen).toContain(hide);
  expect(screen.lastIndexOf(show)).toBeGreaterThan(screen.lastIndexOf(hide));
  expect(screen).not.toMatch(/\[\d+m/);
  expect(screen).toMatch(/■ .*\sinterrupted\s+after/);
  expect(screen).not.toContain('✖');
  expect(screen).toMatch(/gketest .*destroy slow/);
  expect(exitCode).toBe(130);
});

test('a dumb terminal gets plain lines', async () => {
  const { stdout: screen, exitCode } = await onTerminal(['deploy', 'slow'], '\\d\\d:\\d\\d:\\d\\d start', {
    TERM: 'dumb',
  });
  expect(screen).not.toContain('\u001b');
  expect(exitCode).toBe(130);
});
