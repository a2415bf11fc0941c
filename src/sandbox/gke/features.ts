// The rules for a cluster's features, which hold for a new cluster and for every update alike.
import { invalid } from '../server/api-error.js';
import { parseRange } from './ranges.js';
import { checkTags } from './rules.js';
import type { ClusterSpec } from './schemas.js';

export function collects(telemetry: ClusterSpec['loggingConfig']): boolean {
  return Boolean(telemetry?.componentConfig?.enableComponents?.length);
}

export function hasDataplaneV2({ networkConfig }: ClusterSpec): boolean {
  return networkConfig?.datapathProvider === 'ADVANCED_DATAPATH';
}

export function hasGatewayApi({ networkConfig }: ClusterSpec): boolean {
  return networkConfig?.gatewayApiConfig?.channel === 'CHANNEL_STANDARD';
}

function checkNetworking(spec: ClusterSpec): void {
  if (hasDataplaneV2(spec) && spec.networkPolicy?.enabled) {
    throw invalid(
      'Enabling NetworkPolicy for clusters with DatapathProvider=ADVANCED_DATAPATH is not allowed.',
    );
  }
  if (spec.ipAllocationPolicy?.stackType !== 'IPV4_IPV6') return;
  if (!hasDataplaneV2(spec)) throw invalid('Stack type IPV4_IPV6 requires Dataplane V2.');
  if (spec.network === 'default')
    throw invalid('Stack type IPV4_IPV6 requires a custom mode network; "default" is in auto mode.');
}

function checkAuthorizedNetworks({ controlPlaneEndpointsConfig: endpoints }: ClusterSpec): void {
  const { cidrBlocks = [] } = endpoints?.ipEndpointsConfig?.authorizedNetworksConfig ?? {};
  if (cidrBlocks.length > 100) throw invalid('Master authorized networks can have at most 100 entries.');
  for (const { cidrBlock = '' } of cidrBlocks) {
    if (!parseRange(cidrBlock))
      throw invalid(`Invalid master authorized networks: network "${cidrBlock}" is not a valid CIDR range.`);
  }
}

export function checkFeatures(spec: ClusterSpec, project: string): void {
  checkNetworking(spec);
  checkAuthorizedNetworks(spec);
  checkTags(spec.nodePoolAutoConfig?.networkTags?.tags);
  const workloadPool = spec.workloadIdentityConfig?.workloadPool;
  if (workloadPool && workloadPool !== `${project}.svc.id.goog`) {
    throw invalid(
      `Workload pool "${workloadPool}" is invalid: the only one supported is "${project}.svc.id.goog".`,
    );
  }
}
