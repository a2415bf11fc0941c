import { expect, test } from 'vitest';
import { classify, errorText, unreachableZonesIn } from '../../src/gcloud/classify.js';
import { GkeClock } from '../../src/gcloud/clock.js';
import { GcloudError } from '../../src/gcloud/gcloud-error.js';
import {
  describeOperation,
  failureOf,
  newestMatch,
  progressOf,
  targetOf,
} from '../../src/gcloud/operations.js';
import { operationReply } from '../../src/gcloud/replies.js';
import { LOGIN_GONE, SOURCE_AWAY } from './token-errors.js';

const http = (code, message) => `ResponseError: code=${code}, message=${message}`;

test.each([
  ['busy', http(400, 'Cluster is running incompatible operation operation-1.')],
  [
    'busy',
    'FAILED_PRECONDITION: Operation operation-1 is currently upgrading cluster c. Please wait and try again once it is done.',
  ],
  [
    'busy',
    `Some requests did not succeed:\n - ${http(400, 'Operation o is currently creating a node pool for cluster c.')}`,
  ],
  ['operation-cap', http(429, 'Too many operations')],
  ['rate-limit', http(429, "Quota exceeded for quota metric 'Requests'")],
  ['rate-limit', 'Could not fetch resource:\n - Rate Limit Exceeded'],
  ['rate-limit', "HttpError accessing <url>: response: <{'status': 429}>"],
  [
    'stockout',
    "[GCE_STOCKOUT]: The zone 'z' does not have enough resources available to fulfill the request",
  ],
  ['quota', http(403, 'Insufficient regional quota to satisfy request: resource "CPUS"')],
  ['quota', "Quota 'SSD_TOTAL_GB' exceeded"],
  ['addresses', 'IP_SPACE_EXHAUSTED'],
  ['addresses', http(400, 'no more than 30 secondary ranges per subnetwork')],
  ['unhealthy', 'All cluster resources were brought up, but: only 0 nodes registered'],
  ['subnet-race', "The resource 'projects/p/regions/r/subnetworks/default' is not ready."],
  [
    'subnet-race',
    "Invalid value for field 'resource.ipCidrRange': 10.4.0.0/14 conflicts with existing subnetwork 'a'",
  ],
  ['cluster-cap', http(403, 'Your project already has the maximum number of clusters: (50) in location z.')],
  ['cluster-cap', http(403, 'You cannot create more than 3 clusters in zone z.')],
  [
    'not-offered',
    http(400, 'Invalid machine type c4-standard-4 in zone z: generic::not_found: GCE_NOT_FOUND'),
  ],
  ['not-offered', http(400, 'Accelerator type "nvidia-l4" does not exist in zone z.')],
  [
    'policy',
    'All cluster resources were brought up, but: Constraint constraints/compute.vmExternalIpAccess violated for project 1.',
  ],
  ['policy', http(400, 'Project "p" has no network named "default".')],
  ['policy', http(400, 'Service account "a@p.iam.gserviceaccount.com" is disabled.')],
  ['stale-labels', http(400, 'Labels could not be set due to fingerprint mismatch; try again')],
  ...SOURCE_AWAY.map((text) => ['token-away', text]),
  ...LOGIN_GONE.map((text) => ['login', text]),
  ['gave-up', 'Operation [o] is still running'],
  ['exists', http(409, 'Already exists: projects/p/zones/z/clusters/c.')],
  ['absent', `${http(404, 'Not found: projects/p/zones/z/clusters/c.')}\nNo cluster named 'c' in p.`],
  ['absent', "No node pool named 'x' in c."],
  [
    'wrong-location',
    `${http(404, 'Not found: projects/p/zones/z/clusters/c.')}\nCould not find [c] in [z].\nDid you mean [c] in [y]?`,
  ],
  ['version', http(400, 'Master version "1.20.1" is unsupported.')],
  ['version', http(400, 'Node version "1.34" cannot be greater than current master version')],
  ['invalid', http(400, 'Auto_upgrade cannot be false when release_channel REGULAR is set.')],
  ['invalid', http(400, 'Cluster.name must be less than 40 characters.')],
  [
    'api-disabled',
    http(403, 'Kubernetes Engine API has not been used in project 1 before or it is disabled.'),
  ],
  ['denied', http(403, 'Required "container.clusters.create" permission(s) for "projects/p".')],
  ['in-use', "The disk resource 'd' is already being used by 'i'"],
  ['unknown-outcome', http(503, 'try later')],
  ['unknown-outcome', 'UNAVAILABLE: try later'],
  ['unknown-outcome', 'gcloud crashed (ConnectionError): refused'],
  ['unknown-outcome', 'IncompleteRead(0 bytes read)\nThis may be due to network connectivity issues.'],
  ['unknown-outcome', 'There was a problem refreshing your current auth tokens: Max retries exceeded'],
  ['other', http(400, 'Something new.')],
])('%s: %s', (kind, text) => expect(classify(text)).toBe(kind));

test('notes before the error do not sway its class', () => {
  const stderr = `Note: mind IP_SPACE_EXHAUSTED\nERROR: (gcloud.container.clusters.create) ${http(400, 'New.')}\n`;
  expect(errorText(stderr)).toBe(http(400, 'New.'));
});

test('a quota error names its metric and is not a login error', () => {
  const error = new GcloudError(
    'It failed:',
    http(403, 'Insufficient regional quota to satisfy request: resource "IN_USE_ADDRESSES": short'),
  );
  expect(error).toMatchObject({
    code: 'no-capacity',
    message: expect.stringContaining('The quota IN_USE_ADDRESSES'),
  });
});

test.each([
  ['N2_CPUS', '`machineType`'],
  ['SSD_TOTAL_GB', '`diskSizeGb`'],
  ['LOCAL_SSD_TOTAL_GB_PER_VM_FAMILY', '`localSsds`'],
  ['PREEMPTIBLE_NVIDIA_L4_GPUS', '`accelerator.count`'],
  ['IN_USE_ADDRESSES', '`privateNodes`'],
  ['SOMETHING_NEW', '`nodes`'],
])('the hint for the quota %s names %s', (metric, key) => {
  expect(new GcloudError('It failed:', `Quota '${metric}' exceeded.`).hint).toContain(key);
});

test('of two quotas that are short, both are named with their keys', () => {
  const text =
    'Insufficient regional quota to satisfy request: resource "CPUS": short, resource "SSD_TOTAL_GB": short';
  expect(new GcloudError('It failed:', text)).toMatchObject({
    message: expect.stringMatching(/^The quota CPUS is used up. The quota SSD_TOTAL_GB is used up./),
    hint: expect.stringMatching(/`machineType`.*`diskSizeGb`/),
  });
});

test('a partial listing names its zones', () => {
  const stderr =
    'WARNING: The following zones did not respond: us-east1-b, us-east1-c. List results may be incomplete.\n';
  expect(unreachableZonesIn(stderr)).toEqual(['us-east1-b', 'us-east1-c']);
});

const operation = (name, target, startTime, rest = {}) => ({
  name,
  startTime,
  operationType: 'SET_NODE_POOL_SIZE',
  status: 'DONE',
  targetLink: `http://127.0.0.1/v1/projects/1234/zones/z/clusters/${target}`,
  ...rest,
});

test("a change's operation is the newest on its very cluster and pool", () => {
  const operations = [
    operation('old', 'c/nodePools/db', '2027-01-01T00:00:00Z'),
    operation('ours', 'c/nodePools/db', '2027-01-02T00:00:00.123456789Z'),
    operation('other-pool', 'c/nodePools/db2', '2027-01-03T00:00:00Z'),
    operation('other-cluster', 'c2/nodePools/db', '2027-01-03T00:00:00Z'),
  ];
  expect(newestMatch(operations, { cluster: 'c', pool: 'db', types: ['SET_NODE_POOL_SIZE'] }).name).toBe(
    'ours',
  );
});

test('DONE with only `error` set is a failure', () => {
  expect(failureOf(operation('o', 'c', undefined, { error: { message: 'GCE_STOCKOUT' } })).code).toBe(
    'no-capacity',
  );
  expect(failureOf(operation('o', 'c', undefined))).toBeUndefined();
});

test.each([
  ['c', 'cluster c'],
  ['c/nodePools/clusters', 'pool clusters'],
  ['c/nodePools/db/node/gke-c-db-1', 'node gke-c-db-1 of pool db'],
])('an operation on %s belongs to its cluster', (target, described) => {
  expect(targetOf(operation('o', target, undefined)).cluster).toBe('c');
  expect(describeOperation(operation('o', target, undefined))).toBe(`SET_NODE_POOL_SIZE on ${described}`);
});

test.each([
  [{}, undefined],
  [
    {
      CLUSTER_CONFIGURING: '8',
      CLUSTER_CONFIGURING_TOTAL: '8',
      CLUSTER_DEPLOYING: undefined,
      CLUSTER_DEPLOYING_TOTAL: '12',
    },
    'deploying, 0 of 12',
  ],
  [
    { NODES_TOTAL: '4', NODES_DONE: '1', NODES_FAILED: '0', NODE_PDB_DELAY_SECONDS: '0' },
    '1 of 4 nodes done',
  ],
  [
    { NODES_TOTAL: '4', NODES_DONE: '2', NODES_FAILED: '1', NODE_PDB_DELAY_SECONDS: '90' },
    '2 of 4 nodes done, 1 failed, held up for 90s by a disruption budget',
  ],
])('the metrics %j read as %s', (values, expected) => {
  const metrics = Object.entries(values).map(([name, intValue]) => ({ name, intValue }));
  expect(progressOf(operationReply.parse({ name: 'o', progress: { metrics } }))).toBe(expected);
});

test("only a past event that lies in this machine's future moves the clock", () => {
  const HOUR = 3_600_000;
  const at = (hours) => new Date(Date.now() + hours * HOUR).toISOString();
  const clock = new GkeClock();
  clock.learn([{ createTime: at(-5), maintenancePolicy: { endTime: at(99) } }, { startTime: 'soon' }, null]);
  expect(clock.behindMs).toBe(0);
  clock.learn({ startTime: at(3) });
  clock.learn([{ createTime: at(1) }]);
  expect(Math.round((clock.now() - Date.now()) / HOUR)).toBe(3);
});
