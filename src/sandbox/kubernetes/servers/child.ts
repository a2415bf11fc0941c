import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GketestError } from '../../../errors.js';
import { start } from '../../../process/run.js';
import { poll } from '../../../process/wait.js';

// The shell kills the program when its input closes, which the kernel sees to however this process ends.
// SIGKILL, because a graceful API server takes seconds to go and etcd has everything already.
const TETHER = `exec 3<&0
"$@" 3<&- & program=$!
{ read -r _ <&3; kill -9 $program; } & guard=$!
wait $program; kill $guard 2>/dev/null; wait`;

const START_TIMEOUT_MS = 180_000;

/** A server program that cannot outlive this process. It logs to `NAME.log` in `folder`. */
export class Child {
  readonly exited: Promise<unknown>;
  readonly #name: string;
  readonly #logFile: string;
  readonly #untether: () => void;
  #running = true;

  constructor(name: string, command: string[], folder: string) {
    this.#name = name;
    this.#logFile = join(folder, `${name}.log`);
    const { stdin, exited } = start(['/bin/sh', '-c', TETHER, 'tether', ...command], {
      // etcd 3.4 starts on ARM only when it is told to.
      env: { PATH: process.env.PATH, ETCD_UNSUPPORTED_ARCH: process.arch === 'arm64' ? 'arm64' : undefined },
      cwd: folder,
      logFile: this.#logFile,
      stdin: 'pipe',
    });
    this.#untether = () => stdin?.destroy();
    const ended = (): void => {
      this.#running = false;
    };
    this.exited = exited.then(ended, ended);
  }

  /** Waits until `healthy` says so. If it never does, the program is stopped. */
  async ready(healthy: (signal: AbortSignal) => Promise<boolean>, signal: AbortSignal): Promise<void> {
    const what = `the sandbox's ${this.#name}`;
    try {
      await poll(
        { what, timeoutMs: START_TIMEOUT_MS, signal, intervalMs: 20, maxIntervalMs: 60 },
        async (inner) => {
          if (!this.#running) throw await this.#failure();
          return (await healthy(inner).catch(() => false)) ? undefined : 'it is not healthy';
        },
      );
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  async stop(): Promise<void> {
    this.#untether();
    await this.exited;
  }

  async #failure(): Promise<GketestError> {
    const log = await readFile(this.#logFile, 'utf8').catch(() => '');
    const lastLines = log.trim().split('\n').slice(-5).join('\n');
    return new GketestError('environment', `The sandbox's ${this.#name} ended as it started:\n${lastLines}`, {
      hint: 'Check the tools with: gketest doctor',
    });
  }
}
