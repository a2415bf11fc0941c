// Simple values as people type them. Each reader returns the one form that gketest keeps, or throws.
import { refuse } from './faults.js';
import { checkLocation, checkProject } from './names.js';
import { oneOf } from './suggest.js';

/** Undefined for anything but YAML's words for true and false. */
export function truthOf(text: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(text.trim())) return true;
  return /^(false|no|off)$/i.test(text.trim()) ? false : undefined;
}

export function readBoolean(text: string): boolean {
  return truthOf(text) ?? refuse(`${JSON.stringify(text)} is neither true nor false.`, 'Write one of them.');
}

export function readChoice<Choice extends string>(text: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((name) => name.toLowerCase() === text.trim().toLowerCase());
  return choice ?? refuse(`${JSON.stringify(text)} is not a choice here.`, `Write ${oneOf(choices)}.`);
}

/** NaN for anything but a decimal number. */
export function numberOf(text: string): number {
  return /^[-+]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text.trim())
    ? Number(text.replaceAll('_', ''))
    : Number.NaN;
}

export function readInteger(text: string, min: number, max: number): number {
  const number = numberOf(text);
  if (Number.isInteger(number) && number >= min && number <= max) return number || 0;
  const cause = Number.isInteger(number) ? 'is out of range' : 'is not a whole number';
  const range = max === Number.MAX_SAFE_INTEGER ? `${min} or more` : `one from ${min} to ${max}`;
  return refuse(`${JSON.stringify(text)} ${cause}.`, `Write ${range}.`);
}

/** Google's GB is 2^30 bytes, so `100GB` and `100Gi` are the same size. */
export function readGigabytes(text: string, min: number, max: number): number {
  const [, amount = '', unit] = /^([\d._]+) *(?:([gt])i?b?)?$/i.exec(text.trim()) ?? [];
  const size = numberOf(amount) * (unit?.toLowerCase() === 't' ? 1024 : 1);
  if (Number.isInteger(size) && size >= min && size <= max) return size;
  return refuse(
    `${JSON.stringify(text)} is not a size from ${min} to ${max} GB.`,
    'Write whole gigabytes, like 100 or 100GB.',
  );
}

export function readProject(text: string): string {
  const project = text.trim().toLowerCase();
  checkProject(project);
  return project;
}

/** One location, or several with commas between them. */
export function readLocations(text: string): string[] {
  const locations = text.split(',').map((part) => part.trim().toLowerCase());
  for (const location of locations) checkLocation(location);
  return locations;
}

/** A list of one is that location. */
export function locationOrList(locations: string[]): string | string[] | undefined {
  const distinct = [...new Set(locations)];
  return distinct.length > 1 ? distinct : distinct[0];
}

export const GCLOUD_TRACKS = ['ga', 'beta'] as const;
