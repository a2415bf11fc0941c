import { expect, test } from 'vitest';
import { shortfall } from '../../src/execute/nodes.js';
import { serverOf } from '../../src/model/connect.js';

const node = (changes = {}) => ({
  name: 'n',
  pool: 'db',
  ready: true,
  schedulable: true,
  cordoned: false,
  version: '1.33.1',
  ...changes,
});

test.each([
  ['a pool of zero is ready at once', 0, [node({ pool: 'other' })], undefined],
  ['a node too many is not the size asked for', 1, [node(), node()], 'db has 2 nodes, not 1'],
  [
    'a node that still has its not-ready taint does not count',
    1,
    [node({ schedulable: false })],
    'db has 0 of 1 nodes Ready',
  ],
  ['a node that the user cordoned counts', 1, [node({ schedulable: false, cordoned: true })], undefined],
  [
    'with no known size, the nodes that are there must be Ready',
    undefined,
    [node({ ready: false })],
    'db has 0 of 1 nodes Ready',
  ],
  [
    'every node must report the version',
    2,
    [node(), node({ version: '1.32.9' })],
    'node n reports 1.32.9, not 1.33.1',
  ],
])('%s', (_name, total, nodes, expected) => {
  expect(shortfall({ pool: 'db', total, follows: 'fixed', version: '1.33.1' }, nodes)).toBe(expected);
});

test('the endpoint follows the config, then the label, and is the DNS one when there is no other', () => {
  const cluster = (labels, enabled = true) => ({
    resourceLabels: labels,
    endpoint: '127.0.0.1',
    masterAuth: { clusterCaCertificate: 'CA' },
    controlPlaneEndpointsConfig: {
      dnsEndpointConfig: { endpoint: 'c.test' },
      ipEndpointsConfig: { enabled, privateEndpoint: '127.0.0.2' },
    },
  });
  expect(serverOf(cluster({}))).toEqual({ server: 'https://127.0.0.1', caCertificate: 'CA' });
  expect(serverOf(cluster({ 'gketest-endpoint': 'internal' }))).toEqual({
    server: 'https://127.0.0.2',
    caCertificate: 'CA',
  });
  expect(serverOf(cluster({ 'gketest-endpoint': 'internal' }), 'dns')).toEqual({ server: 'https://c.test' });
  expect(serverOf(cluster({}, false))).toEqual({ server: 'https://c.test' });
});
