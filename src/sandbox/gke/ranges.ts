import { isIPv4 } from 'node:net';
import { invalid } from '../server/api-error.js';

interface Range {
  start: number;
  size: number;
}

// 10.4.0.0
const FIRST_ADDRESS = 0x0a040000;

/** Nothing for text that is no CIDR block, or has bits set past its prefix. */
export function parseRange(cidr: string): Range | undefined {
  const [, address = '', bits] = /^(.*)\/(3[0-2]|[12]?\d)$/.exec(cidr) ?? [];
  if (!isIPv4(address)) return undefined;
  const start = address.split('.').reduce((sum, byte) => sum * 256 + Number(byte), 0);
  const size = 2 ** (32 - Number(bits));
  return start % size === 0 ? { start, size } : undefined;
}

function overlap(a: Range, b: Range): boolean {
  return a.start < b.start + b.size && b.start < a.start + a.size;
}

function firstFree(size: number, taken: Range[]): number {
  const aligned = (address: number): number => Math.ceil(address / size) * size;
  let start = aligned(FIRST_ADDRESS);
  for (const other of taken.toSorted((a, b) => a.start - b.start)) {
    if (overlap({ start, size }, other)) start = aligned(other.start + other.size);
  }
  return start;
}

/** Places a range that is given by its size alone clear of those `taken`, and checks one that is given whole. */
export function placeRange(given: string, taken: string[]): string {
  const [, address, bits] = /^(.*)\/([89]|[12]\d)$/.exec(given) ?? [];
  const range = bits && parseRange(`${address || '0.0.0.0'}/${bits}`);
  if (!range) throw invalid(`Invalid CIDR block "${given}".`);
  const others = taken.flatMap((cidr) => parseRange(cidr) ?? []);
  if (address && others.some((other) => overlap(range, other))) {
    throw invalid(`Invalid IPCidrRange: ${given} conflicts with existing subnetwork ranges of the network.`);
  }
  const start = address ? range.start : firstFree(range.size, others);
  return `${[24, 16, 8, 0].map((shift) => (start >>> shift) & 255).join('.')}/${bits}`;
}
