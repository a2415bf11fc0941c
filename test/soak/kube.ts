import { Agent, fetch } from 'undici';
import type { Stage } from './stage.js';

// biome-ignore lint/suspicious/noExplicitAny: scenarios pick at replies of many shapes
type Call = (method: string, path: string, body?: object) => Promise<any>;

/** Calls the Kubernetes API of one of our clusters, without kubectl. A body with PATCH is merged. */
export async function kubeOf({ sandbox, strangers }: Stage, name: string): Promise<Call> {
  const cluster = strangers.others(await sandbox.state()).clusters.find((each) => each.name === name);
  if (!cluster) throw new Error(`There is no cluster ${name}.`);
  const ca = Buffer.from(cluster.masterAuth?.clusterCaCertificate ?? '', 'base64');
  const dispatcher = new Agent({ connect: { ca } });
  return async (method, path, body) => {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${sandbox.token}`, 'content-type': type };
    const request = { method, headers, dispatcher, body: JSON.stringify(body) };
    const response = await fetch(`https://${cluster.endpoint}${path}`, request);
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  };
}
