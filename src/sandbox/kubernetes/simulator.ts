import type { Api } from './api/client.js';
import { Mirror } from './api/mirror.js';
import type { Node, Pod } from './api/objects.js';
import type { AutopilotPolicy, Cloud, ControlPlane } from './contract.js';
import { define, SNAPSHOTS } from './controllers/definitions.js';
import { runServiceController } from './controllers/load-balancers.js';
import { seed } from './controllers/seed.js';
import { runDiskDriver } from './controllers/volumes.js';
import { startAutopilot } from './controllers/warden.js';
import { nodesWanted } from './nodes/demand.js';
import { drain } from './nodes/drain.js';
import { Fleet } from './nodes/fleet.js';
import { runKubelets } from './nodes/kubelet.js';
import { taintByState } from './nodes/taints.js';

interface Simulator
  extends Pick<ControlPlane, 'addMachines' | 'updateMachines' | 'removeMachine' | 'drain' | 'nodesWanted'> {
  /** Resolves once changes to machines have reached the API. */
  settled(): Promise<void>;
}

/** Starts all that stands in for machines and Google's controllers. It runs until `api.signal` aborts. */
export async function simulate(api: Api, cloud: Cloud, autopilot?: AutopilotPolicy): Promise<Simulator> {
  await Promise.all([seed(api), define(api, SNAPSHOTS)]);
  if (autopilot) await startAutopilot(api, autopilot);
  const fleet = new Fleet(api);
  const pods = new Mirror<Pod>(api, '/api/v1/pods');
  const nodes = new Mirror<Node>(api, '/api/v1/nodes');
  taintByState(api, nodes);
  runKubelets(api, fleet, pods, nodes);
  runDiskDriver(api, cloud, fleet, pods);
  runServiceController(api, cloud);
  return {
    addMachines: (machines) => fleet.add(machines),
    updateMachines: (machines) => fleet.update(machines),
    removeMachine: (name, options) => fleet.remove(name, options?.keepNode ?? false),
    drain: (name, options) => drain(api, name, options),
    settled: () => fleet.settled(),
    nodesWanted: (template) =>
      nodesWanted(template, {
        machines: [...fleet.members.values()].map(({ machine }) => machine),
        nodes: nodes.items,
        pods: [...pods.items.values()],
      }),
  };
}
