import { BlockList } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { placeRange } from '../../../src/sandbox/gke/ranges.js';

test('ranges that are given by size get the size, and never overlap', () => {
  const property = fc.property(fc.array(fc.integer({ min: 12, max: 28 }), { maxLength: 12 }), (sizes) => {
    const placed: string[] = [];
    for (const bits of sizes) placed.push(placeRange(`/${bits}`, placed));
    const blocks = placed.map((cidr) => cidr.split('/') as [string, string]);
    expect(blocks.map(([, bits]) => Number(bits))).toEqual(sizes);
    for (const [address, bits] of blocks) {
      const block = new BlockList();
      block.addSubnet(address, Number(bits));
      expect(blocks.filter(([other]) => block.check(other))).toHaveLength(1);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a range that is given whole is kept, unless it is taken or malformed', () => {
  expect(placeRange('192.168.0.0/16', ['10.4.0.0/14'])).toBe('192.168.0.0/16');
  expect(() => placeRange('10.5.0.0/16', ['10.4.0.0/14'])).toThrow('conflicts with existing subnetwork');
  expect(() => placeRange('10.5.0.1/16', [])).toThrow('Invalid CIDR block');
});
