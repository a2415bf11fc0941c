import { readdirSync, readFileSync } from 'node:fs';
import { TRIAL } from './times.js';

const TICKS_PER_SECOND = 100;
const PAGE_MB = 4096 / 2 ** 20;
const SAMPLE_MS = 250;

export async function succeeded(subprocess) {
  const result = await subprocess;
  if (result.exitCode !== 0) throw new Error(`${result.command} failed:\n${result.stderr}`);
  return result;
}

export async function secondsOf(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The median time of each candidate. They take turns, so that the machine's moods hit all alike. */
export async function medians(rounds, candidates) {
  const entries = Object.entries(candidates).map(([name, start]) => ({ name, start, times: [] }));
  for (let round = -1; round < (TRIAL ? 1 : rounds); round++) {
    for (const { start, times } of entries) {
      const seconds = await secondsOf(() => succeeded(start(round + 1)));
      if (round >= 0) times.push(seconds);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, median(times)]));
}

function statOf(pid) {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = text
      .slice(text.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
    const [own, reaped] = [11, 13].map((index) => (fields[index] + fields[index + 1]) / TICKS_PER_SECOND);
    return [{ pid: Number(pid), parent: fields[1], own, reaped, mb: fields[21] * PAGE_MB }];
  } catch {
    return [];
  }
}

function treeOf(root) {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(statOf);
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Follows a process and all that it starts, to its end. Linux only. */
export async function profile(subprocess) {
  const samples = [];
  const timer = setInterval(() => {
    const tree = treeOf(subprocess.pid);
    if (tree.length === 0) return;
    const cpu = Math.max(samples.at(-1)?.cpu ?? 0, sum(tree.map(({ own, reaped }) => own + reaped)));
    samples.push({
      at: Date.now(),
      cpu,
      ownCpu: tree[0].own,
      ownMb: tree[0].mb,
      mb: sum(tree.map(({ mb }) => mb)),
    });
  }, SAMPLE_MS);
  const result = await succeeded(subprocess).finally(() => clearInterval(timer));
  const peak = (key) => Math.max(...samples.map((sample) => sample[key]));
  return { result, samples, cpu: peak('cpu'), ownCpu: peak('ownCpu'), ownMb: peak('ownMb'), mb: peak('mb') };
}

/** The share of one core that the profiled processes took while GKE ran an operation. */
export function waitingLoad(profiles, operations) {
  const spans = profiles.flatMap(({ samples }) =>
    samples.slice(1).map((to, index) => ({ from: samples[index], to })),
  );
  const waiting = spans.filter(({ from, to }) =>
    operations.some(({ startedAt, endedAt }) => startedAt <= from.at && to.at <= endedAt),
  );
  return (
    sum(waiting.map(({ from, to }) => to.cpu - from.cpu)) /
    sum(waiting.map(({ from, to }) => (to.at - from.at) / 1000))
  );
}

export async function readsPerMinute(sandbox, seconds) {
  const reads = (await sandbox.requests()).filter(({ changes, kind }) => !changes && kind !== 'token');
  return (reads.length / seconds) * 60;
}

export function printTable(title, rows) {
  const [head, ...body] = rows.map((row) => `| ${row.join(' | ')} |`);
  console.log(`\n${title}\n\n${[head, `|${'---|'.repeat(rows[0].length)}`, ...body].join('\n')}`);
}
