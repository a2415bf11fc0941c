import type { Cluster } from './model.js';

/** Returns what ends the outage. Outages may overlap: the API is back, at the cluster's version, after the last. */
export async function takeApiAway(cluster: Cluster): Promise<() => Promise<void>> {
  if (cluster.outages++ === 0) await inTurn(cluster, () => cluster.plane?.goDown());
  return async () => {
    if (--cluster.outages === 0) await inTurn(cluster, () => cluster.plane?.comeUp(cluster.servedVersion));
  };
}

/** Has the API serve `version`, now or when an outage ends. */
export async function serveVersion(cluster: Cluster, version: string): Promise<void> {
  cluster.servedVersion = version;
  if (cluster.outages === 0) await inTurn(cluster, () => cluster.plane?.comeUp(version));
}

/** Erases the control plane once any restart in progress has ended. */
export function endControlPlane(cluster: Cluster): Promise<void> {
  return inTurn(cluster, () => {
    const { plane } = cluster;
    cluster.plane = undefined;
    return plane?.stop();
  });
}

function inTurn(cluster: Cluster, change: () => Promise<void> | undefined): Promise<void> {
  const done = cluster.lastRestart.then(change);
  cluster.lastRestart = done.catch(() => {});
  return done;
}
