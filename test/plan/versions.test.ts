import { expect, test } from 'vitest';
import { withVersions } from '../../src/plan/cluster/versions.js';

const channel = (name, ...validVersions) => ({
  channel: name,
  defaultVersion: validVersions.at(-1),
  validVersions,
});
const channels = [
  channel('RAPID', '1.36.1-gke.1', '1.35.9-gke.1'),
  channel('REGULAR', '1.35.6-gke.1', '1.34.4-gke.1', '1.34.3-gke.1'),
  channel('STABLE', '1.34.2-gke.1', '1.33.8-gke.1', '1.33.7-gke.1'),
  channel('EXTENDED', '1.34.4-gke.1', '1.32.9-gke.1'),
];
const offered = {
  defaultClusterVersion: '1.34.3-gke.1',
  validMasterVersions: [...channels.flatMap(({ validVersions }) => validVersions), '1.31.1-gke.1'],
  channels,
};
const resolved = (config) => withVersions({ pools: {}, ...config }, offered, 'us-east1');

test.each([
  [{ version: '1.35' }, '1.35.6-gke.1', 'regular'],
  [{ version: '1.35.9' }, '1.35.9-gke.1', 'rapid'],
  [{ version: '1.33' }, '1.33.8-gke.1', 'stable'],
  [{ version: 'latest' }, '1.36.1-gke.1', 'rapid'],
  [{ version: 'oldest' }, '1.33.8-gke.1', 'stable'],
  [{ version: 'default' }, '1.34.3-gke.1', 'regular'],
  [{ version: 'latest', channel: 'stable' }, '1.34.2-gke.1', 'stable'],
  [{ version: 'oldest', channel: 'extended' }, '1.32.9-gke.1', 'extended'],
  [{ version: '1.35', channel: 'none' }, '1.35.9-gke.1', 'none'],
])('%j is %s in %s', (config, version, channel) => {
  expect(resolved(config)).toMatchObject({ version, channel });
});

test.each([
  [{ version: '1.32' }, 'Only the extended channel has it'],
  [{ version: '1.36', channel: 'stable' }, 'Only the rapid channel has it'],
  [{ version: '1.31' }, 'not on offer in the standard channels'],
  [{ pools: { db: { version: '1.33' } } }, 'not on offer in the regular channel'],
])('%j is refused: %s', (config, text) => {
  expect(() => resolved(config)).toThrow(
    expect.objectContaining({ code: 'bad-input', message: expect.stringContaining(text) }),
  );
});
