import { createHash, randomBytes } from 'node:crypto';

export function randomHex(length: number): string {
  return randomBytes(length).toString('hex').slice(0, length);
}

export function digest(value: unknown, length = 8): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, length);
}

/** Decimal digits that stay the same for a name, like a project's number or a resource's id. */
export function numberFor(name: string, digits: number): string {
  return `1${BigInt(`0x${digest(name, 32)}`)}`.slice(0, digits);
}

export function operationName(now = Date.now()): string {
  return `operation-${Math.round(now)}-${crypto.randomUUID()}`;
}

/** Lower case and unpadded, as in a disk's cluster id label. */
export function base32(hex: string): string {
  const bits = [...hex].map((digit) => Number.parseInt(digit, 16).toString(2).padStart(4, '0')).join('');
  return (bits.match(/.{1,5}/g) ?? [])
    .map((group) => 'abcdefghijklmnopqrstuvwxyz234567'[Number.parseInt(group.padEnd(5, '0'), 2)])
    .join('');
}
