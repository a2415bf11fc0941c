import type { Status } from '../server/api-error.js';

import {
  ADDS_NODES,
  API_CALLS,
  CHANGES,
  CREATES,
  ON_LIVE_CLUSTER,
  OPERATIONS,
  type RequestKind,
} from './requests.js';

/**
 * - `refuse`: the request is answered with an error and not carried out.
 * - `fail`, `fail-late`: it is accepted, and its operation ends with an error, before or after the work.
 * - `lose`, `drop`: it is carried out, and the reply is an error or a closed connection.
 * - `login`, `token-away`: access tokens stop working, and a refresh is refused, or fails.
 * - `status`: nothing is struck; while it is armed, clusters or pools report a status.
 */
export type Effect =
  | 'refuse'
  | 'fail'
  | 'fail-late'
  | 'lose'
  | 'drop'
  | 'delay'
  | 'slow'
  | 'partial'
  | 'login'
  | 'token-away'
  | 'revoke'
  | 'outage'
  | 'own-operation'
  | 'node-repair'
  | 'rival-labels'
  | 'status';

export interface FaultClass {
  effect: Effect;
  /** The requests that it strikes, unless the fault names one. */
  strikes: readonly RequestKind[];
  status?: Status;
  /** PROJECT, LOCATION, REGION and CLUSTER_NAME are filled in. */
  message?: string;
  /** Unless the fault says otherwise. Default 1. */
  times?: number | 'always';
}

function refuse(strikes: readonly RequestKind[], status: Status, message: string): FaultClass {
  return { effect: 'refuse', strikes, status, message };
}

function fail(strikes: readonly RequestKind[], status: Status, message: string): FaultClass {
  return { effect: 'fail', strikes, status, message };
}

const CLUSTER_PATH = 'projects/PROJECT/zones/LOCATION/clusters/CLUSTER_NAME';
const UNAVAILABLE = 'The service is currently unavailable.';

export const FAULTS = {
  busy: refuse(
    ON_LIVE_CLUSTER,
    'FAILED_PRECONDITION',
    'Cluster is currently being created, deleted, updated or repaired and cannot be updated.',
  ),
  'operation-cap': refuse(
    ON_LIVE_CLUSTER,
    'RESOURCE_EXHAUSTED',
    'Too many operations: cluster CLUSTER_NAME hits the concurrent operations quota.',
  ),
  'rate-limit': refuse(
    API_CALLS,
    'RESOURCE_EXHAUSTED',
    "Quota exceeded for quota metric 'Requests' and limit 'Requests per minute'. Rate Limit Exceeded",
  ),
  quota: refuse(
    ADDS_NODES,
    'PERMISSION_DENIED',
    `Insufficient regional quota to satisfy request: resource "CPUS": request requires '8.0' and is short '4.0'. project has a quota of '24.0' with '4.0' available.`,
  ),
  'cluster-cap': refuse(
    ['createCluster'],
    'PERMISSION_DENIED',
    'Your project already has the maximum number of clusters: (100) in location LOCATION.',
  ),
  'no-machine-type': refuse(
    CREATES,
    'INVALID_ARGUMENT',
    "Invalid machine type: generic::not_found: GCE_NOT_FOUND: it was not found in 'projects/PROJECT/zones/LOCATION/machineTypes'.",
  ),
  'no-gpu': refuse(
    CREATES,
    'INVALID_ARGUMENT',
    'Accelerator type "nvidia-l4" does not exist in zone LOCATION.',
  ),
  permission: refuse(
    OPERATIONS,
    'PERMISSION_DENIED',
    `Required permission(s) missing for "projects/PROJECT".`,
  ),
  exists: refuse(CREATES, 'ALREADY_EXISTS', `Already exists: ${CLUSTER_PATH}.`),
  absent: refuse(['getCluster', 'deleteCluster'], 'NOT_FOUND', `Not found: ${CLUSTER_PATH}.`),
  'version-not-offered': refuse(
    ['createCluster', 'upgradeControlPlane'],
    'INVALID_ARGUMENT',
    'No valid versions with the prefix that was asked for found.',
  ),
  'version-order': refuse(
    ['upgradeControlPlane', 'upgradePool'],
    'INVALID_ARGUMENT',
    'Master cannot be upgraded more than a minor version at a time.',
  ),
  'channel-conflict': refuse(
    CREATES,
    'INVALID_ARGUMENT',
    'Auto_upgrade cannot be false when release_channel REGULAR is set.',
  ),
  'bad-name': refuse(['createCluster'], 'INVALID_ARGUMENT', 'Cluster.name must be less than 40 characters.'),
  'in-use': refuse(
    ['deleteDisk'],
    'INVALID_ARGUMENT',
    "The disk resource is already being used by 'projects/PROJECT/zones/LOCATION/instances/stranger'",
  ),
  unavailable: refuse(API_CALLS, 'UNAVAILABLE', UNAVAILABLE),
  'unknown-error': refuse(OPERATIONS, 'INVALID_ARGUMENT', 'An error of a kind that nobody has seen before.'),
  stockout: fail(
    ADDS_NODES,
    'RESOURCE_EXHAUSTED',
    "[GCE_STOCKOUT]: Instance creation failed: The zone 'projects/PROJECT/zones/LOCATION' does not have enough resources available to fulfill the request. Try a different zone, or try again later.",
  ),
  'late-quota': fail(
    ADDS_NODES,
    'RESOURCE_EXHAUSTED',
    "[GCE_QUOTA_EXCEEDED]: Instance creation failed: Quota 'CPUS' exceeded. Limit: 24.0 in region REGION.",
  ),
  addresses: fail(
    ADDS_NODES,
    'RESOURCE_EXHAUSTED',
    '[IP_SPACE_EXHAUSTED]: Instance creation failed: IP space of the subnetwork of cluster CLUSTER_NAME is exhausted.',
  ),
  'subnet-race': fail(
    ['createCluster'],
    'UNAVAILABLE',
    "Google Compute Engine: The resource 'projects/PROJECT/regions/REGION/subnetworks/default' is not ready.",
  ),
  'org-policy': fail(
    ADDS_NODES,
    'FAILED_PRECONDITION',
    '[CONDITION_NOT_MET]: Instance creation failed: Constraint constraints/compute.vmExternalIpAccess violated for project PROJECT.',
  ),
  'failed-delete': fail(
    ['deleteCluster'],
    'INTERNAL',
    "Failed to delete cluster CLUSTER_NAME: Required 'compute.firewalls.delete' permission for 'projects/PROJECT'.",
  ),
  'operation-error': fail(
    OPERATIONS,
    'INTERNAL',
    'The operation failed for a reason that GKE does not give.',
  ),
  unhealthy: {
    effect: 'fail-late',
    strikes: ['createCluster'],
    status: 'INTERNAL',
    message: 'All cluster resources were brought up, but: the cluster did not pass its health checks.',
  },
  'partial-pool': {
    effect: 'fail-late',
    strikes: ['createPool'],
    status: 'INTERNAL',
    message: 'All cluster resources were brought up, but: not every node of the pool has registered.',
  },
  degraded: {
    effect: 'status',
    strikes: ['getCluster'],
    times: 'always',
    status: 'FAILED_PRECONDITION',
    message: 'The Kubernetes Engine service account of project PROJECT is missing required permissions.',
  },
  'pool-error': {
    effect: 'status',
    strikes: ['getPool'],
    times: 'always',
    status: 'UNAVAILABLE',
    message: 'Not all instances of the pool are running in LOCATION.',
  },
  'lost-reply': { effect: 'lose', strikes: CHANGES, status: 'UNAVAILABLE', message: UNAVAILABLE },
  'dropped-reply': { effect: 'drop', strikes: CHANGES },
  'slow-reply': { effect: 'delay', strikes: CHANGES },
  'slow-operation': { effect: 'slow', strikes: OPERATIONS },
  'partial-list': { effect: 'partial', strikes: ['listClusters'] },
  'login-expired': { effect: 'login', strikes: ['token'] },
  'token-source-away': {
    effect: 'token-away',
    strikes: ['token'],
    message: 'The token service is temporarily unavailable: upstream connect error.',
  },
  'token-expired': { effect: 'revoke', strikes: API_CALLS },
  'api-outage': { effect: 'outage', strikes: ON_LIVE_CLUSTER },
  'own-operation': { effect: 'own-operation', strikes: ON_LIVE_CLUSTER },
  'node-repair': { effect: 'node-repair', strikes: ON_LIVE_CLUSTER },
  'stale-labels': { effect: 'rival-labels', strikes: ['setLabels'] },
} satisfies Record<string, FaultClass>;

export type FaultKind = keyof typeof FAULTS;
export const FAULT_KINDS = Object.keys(FAULTS) as FaultKind[];
