import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareVersions, matchesVersion, minorOf, normaliseVersion } from '../../src/config/version.js';
import { SEEDED } from './workspace.js';

const parts = fc.tuple(fc.nat(120), fc.nat(12), fc.nat(2_000_000));
const spell = ([minor, patch, build]: number[]): string => `1.${minor}.${patch}-gke.${build}`;

test('versions are ordered by number, not as text', () => {
  fc.assert(
    fc.property(parts, parts, (a, b) => {
      const expected = Math.sign(a[0] - b[0] || a[1] - b[1] || a[2] - b[2]);
      expect(Math.sign(compareVersions(spell(a), spell(b)))).toBe(expected);
    }),
    SEEDED,
  );
});

test('a prefix matches whole components only', () => {
  fc.assert(
    fc.property(parts, fc.nat(120), (version, minor) => {
      expect(matchesVersion(spell(version), `1.${minor}`)).toBe(minor === version[0]);
      expect(minorOf(spell(version))).toBe(version[0]);
      expect(normaliseVersion(` V${spell(version).toUpperCase()}`)).toBe(spell(version));
    }),
    SEEDED,
  );
  expect(matchesVersion('1.33.5-gke.1200', '1.3')).toBe(false);
  expect(matchesVersion('1.33.5-gke.1200', '1.33.5-gke.12')).toBe(false);
  expect(matchesVersion('1.33.5-gke.1200', 'latest')).toBe(false);
});

test.each(['', '1', '33', '1,33', '1.33-gke.1', '--master', 'stable'])('%j is not a version', (text) => {
  expect(() => normaliseVersion(text)).toThrow('is not a GKE version');
});
