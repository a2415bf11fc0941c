import { sendSignal } from './terminate.js';

const FATAL_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type Target = () => number | undefined;
const targets = new Set<Target>();

/**
 * Sends SIGTERM to a process, or with a negative number its group, should this one end first.
 * Call it before the process starts, or a signal could slip in between. Returns the function that
 * calls it off.
 *
 * execa's own `cleanup` skips groups. It also takes a `process.once('SIGINT')` handler for none,
 * and would kill a program that is about to destroy its cluster.
 */
export function endWithUs(target: Target): () => void {
  if (targets.size === 0) process.on('exit', endAll);
  targets.add(target);
  for (const signal of FATAL_SIGNALS) {
    if (!process.listeners(signal).includes(onSignal)) process.prependListener(signal, onSignal);
  }
  return () => {
    targets.delete(target);
    if (targets.size === 0) stopListening();
  };
}

// Runs first and steps aside, so that the signal does just what it would have done without us.
function onSignal(signal: NodeJS.Signals): void {
  process.off(signal, onSignal);
  if (process.listenerCount(signal) > 0) return;
  endAll();
  process.kill(process.pid, signal);
}

function endAll(): void {
  for (const target of targets) {
    const pid = target();
    if (pid) sendSignal(pid, 'SIGTERM');
  }
}

function stopListening(): void {
  process.off('exit', endAll);
  for (const signal of FATAL_SIGNALS) process.off(signal, onSignal);
}
