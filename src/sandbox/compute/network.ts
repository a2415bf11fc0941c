import type { Call } from '../server/route.js';
import { clusterPrefix } from './cloud.js';
import { type LoadBalancer, link, type Resource, resource, resourcePath } from './model.js';
import { storedViews } from './stored.js';

function loadBalancers({ world, project }: Call): LoadBalancer[] {
  return [...world.loadBalancers.values()].filter((balancer) => balancer.project === project);
}

/** Its description names the Service, and no cluster. */
function part(
  { world, project }: Call,
  balancer: LoadBalancer,
  kind: string,
  location: string,
  name: string,
): Resource {
  return {
    ...resource(world, kind, resourcePath(project, location, `${kind}s`, name), balancer.createdAt),
    description: JSON.stringify({ 'kubernetes.io/service-name': balancer.service }),
  };
}

export function forwardingRuleViews(call: Call): Resource[] {
  return loadBalancers(call).map((balancer) => ({
    ...part(call, balancer, 'forwardingRule', balancer.region, balancer.name),
    IPAddress: '127.0.0.1',
    IPProtocol: 'TCP',
    loadBalancingScheme: 'EXTERNAL',
    target: link(call.world, resourcePath(call.project, balancer.region, 'targetPools', balancer.name)),
  }));
}

export function targetPoolViews(call: Call): Resource[] {
  return loadBalancers(call).map((balancer) =>
    part(call, balancer, 'targetPool', balancer.region, balancer.name),
  );
}

/** A cluster's own rules go with it; its Services' rules stay. */
export function firewallViews(call: Call): Resource[] {
  const { world, project } = call;
  const ofClusters = [...world.clusters.values()]
    .filter((cluster) => cluster.project === project)
    .flatMap((cluster) =>
      ['all', 'vms'].map((suffix) => {
        const path = resourcePath(project, 'global', 'firewalls', `${clusterPrefix(cluster)}-${suffix}`);
        return {
          ...resource(world, 'firewall', path, cluster.createdAt),
          targetTags: [`${clusterPrefix(cluster)}-node`],
        };
      }),
    );
  const ofServices = loadBalancers(call).map((balancer) => ({
    ...part(call, balancer, 'firewall', 'global', `k8s-fw-${balancer.name}`),
    targetTags: [balancer.nodeTag],
  }));
  const gkes = [...ofClusters, ...ofServices].map((rule) => ({
    ...rule,
    direction: 'INGRESS',
    priority: 1000,
  }));
  return [...gkes, ...storedViews(call, 'firewalls')];
}
