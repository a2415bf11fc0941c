// One cluster for the whole suite. Try it offline: GKETEST_SANDBOX=1 npx vitest run
import { GkeCluster } from 'gketest';

export default async function setup({ provide }) {
  const cluster = await GkeCluster.deploy(
    { ttl: '2h', pools: { db: { nodes: 2, diskSizeGb: 30, labels: { role: 'db' } } } },
    { onEvent: (event) => event.type === 'step-start' && console.error(event.description) },
  );
  provide('cluster', { name: cluster.name, project: cluster.project, location: cluster.location });
  // Destroys the cluster only if this call created it.
  return () => cluster[Symbol.asyncDispose]();
}
