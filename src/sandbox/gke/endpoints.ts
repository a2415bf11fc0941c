// `controlPlaneEndpointsConfig` is what is stored. The older fields are read into it, and derived from it.
import type { Cluster } from './model.js';
import type { ClusterSpec } from './schemas.js';

type Endpoints = NonNullable<ClusterSpec['controlPlaneEndpointsConfig']>;

/** The endpoint of a cluster without a control plane: nothing listens on the discard port. */
const CLOSED_ADDRESS = '127.0.0.1:9';

/** What `change` does not name stays. The list of authorized networks is replaced whole. */
export function changedEndpoints(current: Endpoints = {}, change: Endpoints = {}): Endpoints {
  return {
    dnsEndpointConfig: { ...current.dnsEndpointConfig, ...change.dnsEndpointConfig },
    ipEndpointsConfig: { ...current.ipEndpointsConfig, ...change.ipEndpointsConfig },
  };
}

export function newEndpoints(asked: ClusterSpec): Endpoints {
  const defaults = {
    dnsEndpointConfig: {
      allowExternalTraffic: false,
      enableK8sCertsViaDns: false,
      enableK8sTokensViaDns: false,
    },
    ipEndpointsConfig: {
      enabled: true,
      enablePublicEndpoint: !asked.privateClusterConfig?.enablePrivateEndpoint,
      authorizedNetworksConfig: asked.masterAuthorizedNetworksConfig ?? {},
    },
  };
  return changedEndpoints(defaults, asked.controlPlaneEndpointsConfig);
}

/** The public and private endpoints are one loopback address. No address is known until the cluster is made. */
export function endpointFields(
  { spec, plane }: Cluster,
  provisioning: boolean,
): ClusterSpec & { endpoint?: string } {
  const [address, dnsAddress] = provisioning
    ? []
    : [plane?.endpoint, plane?.dnsEndpoint].map((each) => each ?? CLOSED_ADDRESS);
  const { dnsEndpointConfig: dns, ipEndpointsConfig: ip = {} } = spec.controlPlaneEndpointsConfig ?? {};
  const networks = ip.authorizedNetworksConfig;
  const authorized = ip.enabled
    ? { gcpPublicCidrsAccessEnabled: !networks?.enabled, ...networks }
    : undefined;
  const addresses = {
    privateEndpoint: address,
    publicEndpoint: ip.enablePublicEndpoint ? address : undefined,
  };
  return {
    endpoint: ip.enabled ? address : dnsAddress,
    controlPlaneEndpointsConfig: {
      dnsEndpointConfig: { ...dns, endpoint: dnsAddress },
      ipEndpointsConfig: ip.enabled
        ? { ...ip, ...addresses, authorizedNetworksConfig: authorized }
        : { enabled: false },
    },
    masterAuthorizedNetworksConfig: authorized,
    privateClusterConfig: {
      ...spec.privateClusterConfig,
      enablePrivateNodes: spec.networkConfig?.defaultEnablePrivateNodes || undefined,
      enablePrivateEndpoint: ip.enabled && !ip.enablePublicEndpoint,
      ...(ip.enabled && { privateEndpoint: address, publicEndpoint: address }),
    },
  };
}
