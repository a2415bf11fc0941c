import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { GketestEvent } from '../../src/events.js';
import { isAlive, type ProcessIdentity, processIdentity } from '../../src/process/liveness.js';
import { readText } from '../../src/process/read-file.js';
import { run, start } from '../../src/process/run.js';
import { eventually } from '../support/eventually.js';
import { programOf, scratchFolder } from './scratch.js';

const env = { PATH: process.env.PATH };

/** A shell whose child writes its pid down and sleeps. */
function withGrandchild(prelude = ''): { command: string[]; grandchild: () => Promise<ProcessIdentity> } {
  const file = join(scratchFolder(), 'pid');
  return {
    command: ['sh', '-c', `${prelude} sleep 600 & echo $! > "$0"; wait`, file],
    grandchild: async () => processIdentity(await eventually(() => Number(readText(file)))),
  };
}

describe('run', () => {
  test('gives the output and the exit code of a program that fails', async () => {
    const result = await run(['sh', '-c', 'cat; echo bad >&2; exit 3'], { env, input: 'ça va\n' });
    expect(result).toMatchObject({ exitCode: 3, timedOut: false, stdout: 'ça va\n', stderr: 'bad\n' });
  });

  test('arguments reach the program as they are, with no input and no other environment', async () => {
    const script = 'cat; printf "%s|" "$HOME" "$@"';
    const { stdout } = await run(['sh', '-c', script, 'sh', '$(id) *', "it's", ''], { env });
    expect(stdout).toBe("|$(id) *|it's||");
  });

  test('secrets are masked in events, in the command and in stderr', async () => {
    const events: GketestEvent[] = [];
    const result = await run(['sh', '-c', 'echo "$0" >&2', "--key=hun'ter2"], {
      env,
      secrets: ["hun'ter2", ''],
      emit: (event) => events.push(event),
    });
    expect(events.map(({ type }) => type)).toEqual(['command-start', 'command-end']);
    expect(result.stderr).toBe('--key=***\n');
    expect(JSON.stringify([events, result])).not.toContain('ter2');
  });

  test('a missing program is a fault of the environment, with a way to get it', async () => {
    await expect(run(['gcloud', 'version'], { env: { PATH: scratchFolder() } })).rejects.toMatchObject({
      code: 'environment',
      message: 'gcloud was not found on PATH.',
      hint: expect.stringContaining('Install'),
    });
  });

  test('with passthrough the program has our input and output, and we can keep its stderr', async () => {
    const program = await programOf(`import { run } from './process/run.js';
      const options = { env: process.env, passthrough: true, keepStderr: true };
      const { exitCode, stderr } = await run(['sh', '-c', 'cat; printf bad >&2; exit 3'], options);
      const { code } = await run(['no-such-program'], options).catch((error) => error);
      console.log(exitCode, stderr, code);`);
    const result = await run(program, { env, input: 'in\n' });
    expect(result).toMatchObject({ stdout: 'in\n3 bad environment\n', stderr: 'bad' });
  });

  test('a timeout ends the program, though its child holds the output open', async () => {
    const result = await run(['sh', '-c', 'sleep 600 & wait'], { env, timeoutMs: 100 });
    expect(result).toMatchObject({ timedOut: true, exitCode: null });
  });

  test.each([
    ['in a group', false, ''],
    ['that ignore SIGTERM', false, 'trap "" TERM;'],
    ['that share our terminal', true, ''],
  ])('an abort returns only once descendants %s have ended', async (_, passthrough, prelude) => {
    const { command, grandchild } = withGrandchild(prelude);
    const controller = new AbortController();
    const running = run(command, { env, passthrough, signal: controller.signal });
    const sleeper = await grandchild();
    expect(isAlive(sleeper)).toBe(true);
    controller.abort(new Error('enough'));
    await expect(running).rejects.toThrow('enough');
    expect(isAlive(sleeper)).toBe(false);
  });

  test('a signal that ends us ends what we were running', async () => {
    const { command, grandchild } = withGrandchild();
    const program = await programOf(`import { run } from './process/run.js';
      await run(${JSON.stringify(command)}, { env: process.env });`);
    const parent = start(program, { env });
    const sleeper = await grandchild();
    process.kill(parent.pid, 'SIGINT');
    expect(await parent.exited).toBeNull();
    await eventually(() => !isAlive(sleeper));
  });

  test("a program's one-time signal handler still gets to clean up", async () => {
    const program = await programOf(`import { run } from './process/run.js';
      const controller = new AbortController();
      process.once('SIGINT', () => controller.abort());
      const emit = ({ type }) => type === 'command-start' && process.kill(process.pid, 'SIGINT');
      await run(['sleep', '600'], { env: process.env, emit, signal: controller.signal }).catch(() => {});
      console.log('cleaned up');`);
    expect(await run(program, { env })).toMatchObject({ exitCode: 0, stdout: 'cleaned up\n' });
  });
});

describe('start', () => {
  test('appends both outputs to the log, and ends when its input does', async () => {
    const logFile = join(scratchFolder(), 'log');
    const started = start(['sh', '-c', 'cat; echo two >&2; exit 4'], { env, logFile, stdin: 'pipe' });
    started.stdin?.end('one\n');
    expect(await started.exited).toBe(4);
    expect(readFileSync(logFile, 'utf8')).toBe('one\ntwo\n');
  });

  test('stop ends descendants too', async () => {
    const { command, grandchild } = withGrandchild();
    const started = start(command, { env, detached: true });
    const sleeper = await grandchild();
    await started.stop();
    expect(isAlive(sleeper)).toBe(false);
  });

  test('a detached program outlives us', async () => {
    const file = join(scratchFolder(), 'after');
    const program = await programOf(`import { start } from './process/run.js';
      start(['sh', '-c', 'cat; touch "$0"', '${file}'], { env: process.env, detached: true, stdin: 'pipe' });`);
    expect(await run(program, { env })).toMatchObject({ exitCode: 0 });
    await eventually(() => existsSync(file));
  });
});
