import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { execa, type Options } from 'execa';
import { load } from 'js-yaml';
import { afterAll, describe, expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.js';
import { packageFile } from '../../src/package-files.js';
import { loopbackEnv } from '../support/loopback.js';
import { makeScratch, removeScratch } from '../support/scratch.js';

const folder = makeScratch();
afterAll(() => removeScratch(folder));

// With nothing on PATH, a command that went as far as gcloud would exit 10.
const env = { ...loopbackEnv(folder), PATH: folder };

function gketest(line: string | string[], options: Options = {}) {
  const args = typeof line === 'string' ? line.split(' ') : line;
  const all = { cwd: folder, extendEnv: false, reject: false, ...options, env: { ...env, ...options.env } };
  return execa(process.execPath, [packageFile('bin', 'gketest.js'), ...args], all as { reject: false });
}

function withDescendants(command: Command): Command[] {
  return [command, ...command.commands.flatMap(withDescendants)];
}

describe('help', () => {
  test('every command has an example', () => {
    const commands = withDescendants(createProgram()).filter((command) => command.name() !== 'complete');
    expect(commands.length).toBeGreaterThan(14);
    for (const command of commands) {
      let help = '';
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      expect(help, command.name()).toMatch(/\nExamples:\n {2}.*gketest /);
    }
  });

  test('help and the version go to stdout with exit code 0', async () => {
    expect(await gketest('--sandbox --help')).toMatchObject({ exitCode: 0, stderr: '' });
    expect((await gketest('--help node replace')).stdout).toContain(
      'gketest node replace [options] [name] <node>',
    );
    expect((await gketest('--version')).stdout).toMatch(/^\d+\.\d+\.\d+$/);
  });
});

describe('usage', () => {
  test.each([
    ['--sandbox deplyo', 'Did you mean deploy?'],
    ['node replce a b', 'Did you mean replace?'],
    ['node', 'gketest node needs a command'],
    ['deploy --dryrun', 'Did you mean --dry-run?'],
    ['deploy --version 1.33', 'Did you mean --cluster-version?'],
    ['--dry-run logs a --out x', '--dry-run does not apply to gketest logs'],
    ['--force list', '--force does not apply to gketest list'],
    ['--dry-run kubectl a -- delete ns a', '--dry-run does not apply to gketest kubectl'],
    ['kubectl a --json -- get pods', '--json does not apply to gketest kubectl'],
    ['kubectl a get pods', 'needs its arguments after --'],
    ['kubectl a get pods -n x', 'arguments go after --'],
    ['destroy a b', 'Too many arguments'],
    ['destroy', 'No cluster is named'],
    ['status a --zone us-east1-b --region us-east1', 'cannot be used with'],
    ['status a --timeout 5', 'has no unit'],
    ['resize a --nodes 1', '--pool'],
    ['resize a --pool p', 'No size is given'],
    ['resize a --pool p --nodes 1.5', 'whole number'],
    ['resize a --pool p --max 3', 'both of its limits'],
    ['resize a --pool p --min 1 --max 3 --no-autoscaling', 'cannot be used with'],
    ['upgrade a --control-plane-only --pool p', 'cannot be used with'],
    ['upgrade a --surge 0', 'all, or a whole number'],
    ['node replace', 'No node is named'],
    ['kubeconfig a --patch file', 'no cluster name'],
    ['kubeconfig --patch file --project p', 'cannot be used with'],
  ])('"%s" is refused: %s', async (line, message) => {
    const { exitCode, stdout, stderr } = await gketest(line);
    expect(stderr).toContain(message);
    expect(exitCode).toBe(2);
    if (!line.includes('--json')) expect(stdout).toBe('');
  });

  test("an unset shell variable does not fall back to the environment's cluster or project", async () => {
    const options = { env: { GKETEST_CLUSTER: 'precious', GKETEST_PROJECT: 'production' } };
    for (const args of [
      ['destroy', ''],
      ['destroy', 'a', '--project', ''],
    ]) {
      expect(await gketest(args, options)).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining('empty'),
      });
    }
  });

  test.each(['--json', '--json deplyo', 'resize --json', 'validate --json -f missing.yaml'])(
    '"%s" prints its error as one JSON object',
    async (line) => {
      const { stdout, exitCode } = await gketest(line);
      expect(JSON.parse(stdout).error).toMatchObject({ code: 'bad-input', message: expect.any(String) });
      expect(exitCode).toBe(2);
    },
  );

  test('a missing gcloud is exit code 10, with no stack trace even under --verbose', async () => {
    const { exitCode, stderr } = await gketest('status a --project my-project --verbose');
    expect(stderr).toContain('gcloud');
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(exitCode).toBe(10);
  });
});

describe('validate', () => {
  test('arguments win over the environment, and that over files, wherever the options stand', async () => {
    writeFileSync(
      join(folder, 'a.yaml'),
      'name: a\nproject: project-a\nlocation: us-west1\nttl: 1h\nnetwork: a',
    );
    const line =
      '--zone us-east1-b --json -f a.yaml --set network=b validate c -f - --nodes 0 --cluster-version 1.30';
    const { stdout } = await gketest(line, {
      input: 'ttl: 2h\npools: {default-pool: {nodes: 5, spot: true}}',
      env: { GKETEST_CLUSTER: 'b', GKETEST_PROJECT: 'project-b' },
    });
    expect(JSON.parse(stdout)).toEqual({
      name: 'c',
      project: 'project-b',
      location: 'us-east1-b',
      ttl: '2h',
      network: 'b',
      version: '1.30',
      pools: { 'default-pool': { nodes: 0, spot: true } },
    });
  });

  test("an option's value may be the name of a command", async () => {
    const { stdout } = await gketest('--project destroy validate --json');
    expect(JSON.parse(stdout).project).toBe('destroy');
  });

  test('what it prints is the same config again', async () => {
    const { stdout: printed } = await gketest('validate --cluster-version 1.30 --set labels.build=007');
    expect(load(printed)).toMatchObject({ version: '1.30', labels: { build: '007' } });
    expect((await gketest('validate -f -', { input: printed })).stdout).toBe(printed);
  });

  test.each([[[]], [['--json']]])('secrets are masked (%j)', async (flags) => {
    const { stdout } = await gketest(['validate', '--set', 'metadata.db-password=hunter22', ...flags]);
    expect(stdout).toContain('db-password');
    expect(stdout).not.toContain('hunter22');
  });

  test('a result that cannot be written is a failure', async () => {
    const script = '"$0" "$1" validate 1</dev/null';
    const args = ['-c', script, process.execPath, packageFile('bin', 'gketest.js')];
    const { exitCode, stderr } = await execa('/bin/sh', args, { cwd: folder, env, reject: false });
    expect(stderr).toContain('could not be written');
    expect(exitCode).toBe(1);
  });

  test.each([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ] as const)('%s while it waits for input ends it, with one JSON object', async (signal, exitCode) => {
    const child = gketest('validate -f - --json');
    // More than a pipe holds: once this is written, gketest is reading.
    await new Promise((resolve) => child.stdin.write('#\n'.repeat(200_000), resolve));
    child.kill(signal);
    const result = await child;
    expect(JSON.parse(result.stdout).error.code).toBe('interrupted');
    expect(result.exitCode).toBe(exitCode);
  });
});
