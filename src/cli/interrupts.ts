const SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

// One Ctrl-C arrives twice under npm and npx: from the terminal, and forwarded by them.
const ECHO_MS = 300;

export interface Interrupts {
  /** Aborts on the first signal. */
  readonly signal: AbortSignal;
  /** The first signal, once there has been one. */
  readonly received: NodeJS.Signals | undefined;
  stop(): void;
}

/** The first signal aborts, so that the work can wind up and report. Another calls `insist`. */
export function watchInterrupts(insist: () => void): Interrupts {
  const controller = new AbortController();
  let first: { name: NodeJS.Signals; at: number } | undefined;
  const listener = (name: NodeJS.Signals): void => {
    if (first === undefined) {
      first = { name, at: performance.now() };
      controller.abort();
    } else if (name !== 'SIGHUP' && performance.now() - first.at > ECHO_MS) insist();
  };
  for (const name of SIGNALS) process.on(name, listener);
  return {
    signal: controller.signal,
    get received() {
      return first?.name;
    },
    stop() {
      for (const name of SIGNALS) process.off(name, listener);
    },
  };
}
