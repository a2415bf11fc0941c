import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkLocation, checkProject, clusterName, labelValue, madeUpName } from '../../src/config/names.js';
import { SEEDED } from './workspace.js';

const GKE_NAME = /^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/;
const anyText = fc.oneof(fc.string({ maxLength: 90, size: 'max' }), fc.string({ unit: 'grapheme' }));
const anyName = anyText.filter((text) => text.trim() !== '');

test('any text becomes a valid name, which then stays as it is', () => {
  fc.assert(
    fc.property(anyName, (text) => {
      const name = clusterName(text);
      expect(name).toMatch(GKE_NAME);
      expect(clusterName(name)).toBe(name);
      expect(madeUpName(text)).toMatch(GKE_NAME);
    }),
    SEEDED,
  );
});

test('names that differ only in what is altered or cut stay distinct', () => {
  const long = 'Nightly_Upgrade_Ubuntu_Containerd_Regional_ThreeZones_Run_0';
  const names = ['PR_1', 'pr.1', 'pr-1', `${long}1`, `${long}2`].map(clusterName);
  expect(new Set(names).size).toBe(5);
  expect(names[3]).toHaveLength(40);
});

test('the hash never changes, since live clusters are found by it', () => {
  expect(clusterName('PR_1')).toMatchInlineSnapshot(`"pr-1-95f9a61a"`);
});

test('an empty name is refused rather than hashed', () => {
  expect(() => clusterName(' ')).toThrow('empty');
});

test('any text becomes a valid label value, which then stays as it is', () => {
  fc.assert(
    fc.property(anyText, (text) => {
      const value = labelValue(text);
      expect(value).toMatch(/^[a-z0-9_-]{0,63}$/);
      expect(labelValue(value)).toBe(value);
    }),
    SEEDED,
  );
  expect(labelValue('Zoë@example.com')).toBe('zoe-example-com');
});

test('no project or location can be a flag, a path or shell syntax', () => {
  for (const text of ['--quiet', '-', '../x', 'a b', '$(id)', 'us-east1-b\n', '']) {
    expect(() => checkProject(text)).toThrow('is not a project ID');
    expect(() => checkLocation(text)).toThrow('is not a zone or region');
  }
  expect(() => checkProject('example.com:old-project')).not.toThrow();
  expect(() => checkLocation('northamerica-northeast1-a')).not.toThrow();
});
