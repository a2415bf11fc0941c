import { GketestError } from '../errors.js';

const UNIT_MS = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
type Unit = keyof typeof UNIT_MS;

const SPELLINGS: [RegExp, Unit][] = [
  [/^(w|weeks?)$/, 'w'],
  [/^(d|days?)$/, 'd'],
  [/^(h|hrs?|hours?)$/, 'h'],
  [/^(m|mins?|minutes?)$/, 'm'],
  [/^(s|secs?|seconds?)$/, 's'],
  [/^ms$/, 'ms'],
];
const PART = /(\d+(?:\.\d+)?) *([a-z]+) */gy;
const LONGEST_DAYS = 3650;

/** The milliseconds in `90m`, `1h30m`, `1.5h` or `2 days`. */
export function parseDuration(text: string): number {
  const written = String(text).trim().toLowerCase();
  const refuse = (cause: string, hint = 'Write it like 90m, 1h30m or 2d.'): GketestError =>
    new GketestError('bad-input', `${JSON.stringify(text)} ${cause}.`, { hint });
  if (/^\d+(\.\d+)?$/.test(written) && Number(written) > 0) {
    throw refuse('has no unit', `Write ${written}s, ${written}m or ${written}h.`);
  }

  // After hours, as in 1H30M, it can only be minutes.
  const months = /^[^hH]*?([\d.]+) *M(?![a-zA-Z])/.exec(text)?.[1];
  if (months)
    throw refuse('could be minutes or months', `Write ${months}m for minutes, or give days, as in 30d.`);

  let total = 0;
  let read = 0;
  for (const [part, amount, spelling = ''] of written.matchAll(PART)) {
    const unit = SPELLINGS.find(([pattern]) => pattern.test(spelling))?.[1];
    if (!unit) throw refuse('has an unknown unit', 'Use s, m, h, d or w, as in 1h30m.');
    total += Number(amount) * UNIT_MS[unit];
    read += part.length;
  }
  if (read === 0 || read < written.length) throw refuse('is not a duration');
  if (total < 1) throw refuse('is no time at all');
  if (total > LONGEST_DAYS * UNIT_MS.d) throw refuse('is too long', `Give at most ${LONGEST_DAYS}d.`);
  return Math.round(total);
}

/** The compact spelling, such as `1h30m`. Milliseconds show only below one second. */
export function formatDuration(ms: number): string {
  if (ms >= 1 && ms < 1000) return `${Math.floor(ms)}ms`;
  let left = Math.round(ms / 1000) * 1000;
  let text = '';
  for (const unit of ['d', 'h', 'm', 's'] as const) {
    const amount = Math.floor(left / UNIT_MS[unit]);
    if (amount <= 0) continue;
    text += `${amount}${unit}`;
    left -= amount * UNIT_MS[unit];
  }
  return text || '0s';
}
