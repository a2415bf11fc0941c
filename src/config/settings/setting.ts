// A setting is one entry: its key, its flags, its field in GKE's reply, and how a change is applied.
import type * as z from 'zod';
import { valueAt } from '../merge.js';
import { satisfies } from './spelling.js';

/** A flag, or one whose value travels in a file. */
export type Flag = string | { flag: string; file: unknown };

export type HowChanged = 'in-place' | 'recreates-nodes' | 'new-pool' | 'refused';

/** `All` holds the values of all the settings of a cluster, or of a pool. */
export interface Setting<Value, All> {
  /** What the config accepts. A setting without one follows from the cluster's key `follows`. */
  key?: z.ZodType;
  follows?: string;
  /** gcloud's flags for it, which `gcloudFlags` may not hold. The first is the one to send. */
  flags?: string;
  /** `gcloudFlags` may hold its flags, as long as the key is not set too. */
  raw?: true;
  /** Default: the first flag, with the value. */
  create?(value: Value, wanted: All): Flag[];
  /** Where GKE's reply has it. A setting without a field is never compared. */
  field?: string | string[];
  /** From the fields to the config's form. Default: the field, or `absent` where GKE leaves it out. */
  read?(...fields: never[]): Value | undefined;
  absent?: Value;
  /** A map whose entries are compared, shown and changed one by one. */
  byEntry?: true;
  same?(live: Value | undefined, value: Value, allLive: Partial<All>): boolean;
  change?: HowChanged | ((live: Value | undefined, value: Value) => HowChanged);
  /** The flags of the change. Default: the first flag, with the value. */
  update?(value: Value, live: Value | undefined, wanted: All): Flag[];
}

export type Table<All> = Record<string, Setting<unknown, All>>;

export interface Departure {
  key: string;
  how: HowChanged;
  from: unknown;
  to: unknown;
  flags: Flag[];
}

type KeysOf<T> = {
  [K in keyof T as T[K] extends { key: z.ZodType } ? K : never]: T[K] extends { key: infer Z } ? Z : never;
};

export function keysOf<T extends object>(table: T): KeysOf<T> {
  const entries = Object.entries(table).flatMap(([name, { key }]) => (key ? [[name, key]] : []));
  return Object.fromEntries(entries);
}

/** The flags that give a new cluster or pool what is wanted. None comes twice, and none with an empty value. */
export function creationFlags<All extends object>(table: Table<All>, wanted: All): Flag[] {
  const flags = given(table, wanted).flatMap(
    ([, setting, value]) => setting.create?.(value, wanted) ?? plainFlag(setting, value),
  );
  return [...new Set(flags)].filter((flag) => typeof flag !== 'string' || !/^[^=]+=$/.test(flag));
}

/** A live cluster's or pool's settings, in the config's own form. */
export function liveValues<All>(table: Table<All>, reply: object): Partial<All> {
  const values = Object.entries(table).flatMap(([key, { field, read, absent }]) => {
    if (!field) return [];
    const fields = [field].flat().map((path) => valueAt(reply, path.split('.')) as never);
    return [[key, read ? read(...fields) : (fields[0] ?? absent)]];
  });
  return Object.fromEntries(values);
}

/** Where `live` departs from what the user set. What the user did not set is no difference. */
export function departures<All extends object>(
  table: Table<All>,
  wanted: All,
  live: Partial<All>,
): Departure[] {
  return given(table, wanted).flatMap(([key, setting, value]) => {
    const { change, byEntry, same = byEntry ? hasEntries : (a, b) => satisfies(a, b) } = setting;
    const was = valueAt(live, [key]);
    if (!change || same(was, value, live)) return [];
    let [from, to] = [was, value];
    if (byEntry) {
      const changed = Object.entries(value as object).filter(
        ([name, item]) => !same(was, { [name]: item }, live),
      );
      from = Object.fromEntries(changed.map(([name]) => [name, valueAt(was, [name]) ?? null]));
      to = Object.fromEntries(changed);
    }
    const how = typeof change === 'function' ? change(was, value) : change;
    return { key, how, from, to, flags: setting.update?.(to, was, wanted) ?? plainFlag(setting, to) };
  });
}

function given<All extends object>(
  table: Table<All>,
  wanted: All,
): [string, Setting<unknown, All>, unknown][] {
  return Object.entries(table).flatMap(([key, setting]) => {
    const value = valueAt(wanted, [key]);
    return value === undefined ? [] : [[key, setting, value]];
  });
}

function hasEntries(live: unknown, entries: unknown): boolean {
  return Object.entries(entries as object).every(([name, item]) => valueAt(live, [name]) === item);
}

function plainFlag<All>({ flags }: Setting<unknown, All>, value: unknown): Flag[] {
  const [flag] = flags?.split(' ') ?? [];
  if (!flag) return [];
  if (typeof value === 'boolean') return [value ? flag : `--no-${flag.slice(2)}`];
  if (typeof value !== 'object' || Array.isArray(value)) return [`${flag}=${value}`];
  return Object.keys(value ?? {}).length > 0 ? [{ flag, file: value }] : [];
}

/** For labels and the like, whose characters need no escaping. */
export function pairs(map: Record<string, string | number | undefined>): string {
  const present = Object.entries(map).filter(([, value]) => value !== undefined);
  return present.map(([key, value]) => `${key}=${value}`).join(',');
}

/** `--x` for `--x`, `--x=1` and `--no-x`. */
export function flagName(flag: Flag): string {
  return typeof flag === 'string' ? flag.replace(/=.*/s, '').replace(/^--no-/, '--') : flag.flag;
}

/** Whether the user passes one of these flags, given with spaces between them. */
export function passes({ gcloudFlags = [] }: { gcloudFlags?: string[] }, flags = ''): boolean {
  return gcloudFlags.some((flag) => flags.split(' ').includes(flagName(flag)));
}
