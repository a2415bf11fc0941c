import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import type { Place } from '../gcloud/clusters.js';
import type { Cluster } from '../gcloud/replies.js';
import type { Context } from '../kube/context.js';
import { mergeCredentials, writeCredentials } from '../kube/credentials.js';
import { Kube } from '../kube/kube.js';
import { listNodes, type NodeState } from '../kube/nodes.js';
import { withDeadline } from '../process/wait.js';
import { isAutopilot } from './findings.js';
import { accessOf } from './labels.js';
import { refOf, type Session } from './session.js';

const PEEK_MS = 30_000;

export type Access = Pick<Config, 'endpoint' | 'rateLimit'>;

/** The address that `gcloud container clusters get-credentials` would choose, without starting gcloud. */
export function serverOf(
  cluster: Cluster,
  endpoint = accessOf(cluster).endpoint,
): { server: string; caCertificate?: string } | undefined {
  const { dnsEndpointConfig: dns, ipEndpointsConfig: ip } = cluster.controlPlaneEndpointsConfig ?? {};
  // The DNS endpoint has a publicly trusted certificate.
  if (endpoint === 'dns' || (ip && !ip.enabled)) {
    return dns?.endpoint ? { server: `https://${dns.endpoint}` } : undefined;
  }
  const internal = ip?.privateEndpoint ?? cluster.privateClusterConfig?.privateEndpoint;
  const host = endpoint === 'internal' ? internal : cluster.endpoint;
  const caCertificate = cluster.masterAuth?.clusterCaCertificate;
  return host && caCertificate ? { server: `https://${host}`, caCertificate } : undefined;
}

/** Writes the private kubeconfig. */
export async function connect(session: Session, cluster: Cluster, access: Access = {}): Promise<Kube> {
  const address = serverOf(cluster, access.endpoint);
  if (!address) {
    const endpoint = access.endpoint ?? accessOf(cluster).endpoint;
    throw new GketestError(
      'failed',
      `Cluster ${cluster.name} (${cluster.status}) has no ${endpoint} endpoint.`,
      {
        hint:
          cluster.status === 'PROVISIONING'
            ? 'Wait until it has been created.'
            : 'Set `endpoint` to one that it has.',
      },
    );
  }
  const ref = refOf(session, cluster);
  await writeCredentials(session.kubeSite, ref, { ...address, rateLimit: access.rateLimit });
  return new Kube(session.kubeSite, ref);
}

/** For work inside a cluster whose private kubeconfig has been written. */
export function inside(session: Session, cluster: Place | Cluster): Context {
  const { site, kubeSite, emit, signal } = session;
  const autopilot = 'nodePools' in cluster && isAutopilot(cluster);
  return { kube: new Kube(kubeSite, refOf(session, cluster)), env: site.env, emit, signal, autopilot };
}

/** Writes the private kubeconfig, and merges it into the user's if the session may. */
export async function shareCredentials(session: Session, cluster: Cluster, access?: Access): Promise<Kube> {
  const kube = await connect(session, cluster, access);
  const { site, userKubeconfig } = session;
  if (userKubeconfig) await mergeCredentials(site, refOf(session, cluster), userKubeconfig);
  return kube;
}

/** Nothing for a cluster whose API is known to be out of reach. */
export async function connectIfPossible(session: Session, cluster: Cluster): Promise<Kube | undefined> {
  const reachable =
    serverOf(cluster) && accessOf(cluster).waitFor !== 'none' && cluster.status !== 'STOPPING';
  return reachable ? connect(session, cluster) : undefined;
}

/** One look at the nodes, for callers that can do without them. */
export async function peekAtNodes(session: Session, cluster: Cluster): Promise<NodeState[] | undefined> {
  const kube = await connectIfPossible(session, cluster);
  if (!kube) return undefined;
  const deadline = { timeoutMs: PEEK_MS, signal: session.signal, waitingFor: (): string => 'the nodes' };
  const nodes = withDeadline(deadline, (signal) => listNodes(kube, signal, { once: true }));
  return nodes.catch(() => void session.signal.throwIfAborted());
}
