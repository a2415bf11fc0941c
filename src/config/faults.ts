import { GketestError, toGketestError } from '../errors.js';
import type { Origin, Path } from './tree.js';

/** What is wrong with a key: the cause, then the likely fix. */
export interface Problem {
  path: Path;
  message: string;
}

export interface Fault extends Problem {
  origin: Origin;
}

const MOST_SHOWN = 50;
const LONGEST_MESSAGE = 500;

/** One error that lists every fault, by file, line and key. */
export function configError(faults: Fault[]): GketestError {
  const sources = [...new Set(faults.map(({ origin }) => origin.source))];
  const sorted = faults.toSorted(
    ({ origin: a }, { origin: b }) =>
      sources.indexOf(a.source) - sources.indexOf(b.source) || (a.line ?? 0) - (b.line ?? 0),
  );
  const lines = [...new Set(sorted.map(describe))];
  if (lines.length === 1) return new GketestError('bad-input', lines.join(''));
  const shown = lines.slice(0, MOST_SHOWN);
  if (lines.length > MOST_SHOWN) shown.push(`and ${lines.length - MOST_SHOWN} more.`);
  return new GketestError('bad-input', [`The config has ${lines.length} faults:`, ...shown].join('\n  '));
}

/** Ends the reading of a source that makes no sense from here on. */
export class Unreadable extends Error {
  readonly fault: Fault;

  constructor(origin: Origin, message: string, path: Path = []) {
    super(message);
    this.fault = { origin, path, message };
  }
}

/** Refuses one value. The caller knows its key. */
export function refuse(cause: string, fix: string): never {
  throw new GketestError('bad-input', cause, { hint: fix });
}

export function causeAndFix(thrown: unknown): string {
  const { message, hint } = toGketestError(thrown);
  return hint ? `${message} ${hint}` : message;
}

/** `pools.db.taints[0]`. Odd keys are quoted, so that none can break a line or move the cursor. */
export function formatPath(path: Path): string {
  const steps = path.map((step) => {
    if (typeof step === 'number') return `[${step}]`;
    return `.${/^[\w./$-]+$/.test(step) ? step : JSON.stringify(step)}`;
  });
  return steps.join('').replace(/^\./, '');
}

function describe({ origin, path, message }: Fault): string {
  const place = origin.line === undefined ? origin.source : `${origin.source}:${origin.line}`;
  return [place, shorten(formatPath(path)), shorten(message)].filter(Boolean).join(': ');
}

function shorten(text: string): string {
  if (text.length <= LONGEST_MESSAGE) return text;
  return `${text.slice(0, LONGEST_MESSAGE / 4)}…${text.slice(-LONGEST_MESSAGE / 2)}`;
}
