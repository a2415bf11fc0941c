import { messageOf } from '../../../errors.js';
import type { Api } from '../api/client.js';
import { Mirror } from '../api/mirror.js';
import { type KubeObject, pathOf } from '../api/objects.js';
import type { Cloud } from '../contract.js';
import { runEndpointGroupController } from './endpoint-groups.js';

const FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';

interface Service extends KubeObject {
  spec: { type: string; loadBalancerClass?: string };
  status: { loadBalancer?: { ingress?: object[] } };
}

/** Plays GKE's service controller. The finalizer holds a Service for as long as its balancer exists. */
export function runServiceController(api: Api, cloud: Cloud): void {
  const addresses = new Map<string, string>();

  async function publish(service: Service): Promise<void> {
    const { uid, name, namespace = '' } = service.metadata;
    try {
      const ip = addresses.get(uid) ?? cloud.createLoadBalancer({ uid, namespace, name });
      addresses.set(uid, ip);
      const status = { loadBalancer: { ingress: [{ ip }] } };
      await api.patch(`${pathOf('services', service)}/status`, { metadata: { uid }, status });
    } catch (error) {
      await api.warn('Service', service, 'SyncLoadBalancerFailed', messageOf(error));
      throw error;
    }
  }

  const services = new Mirror<Service>(api, '/api/v1/services');
  runEndpointGroupController(api, cloud, services);
  services.reconcile(async (service) => {
    const { uid, resourceVersion, deletionTimestamp, finalizers = [] } = service.metadata;
    const setFinalizers = (list: string[]): Promise<unknown> =>
      api.patch(pathOf('services', service), { metadata: { resourceVersion, finalizers: list } });
    const held = finalizers.includes(FINALIZER);
    if (service.spec.type === 'LoadBalancer' && !service.spec.loadBalancerClass && !deletionTimestamp) {
      if (!held) await setFinalizers([...finalizers, FINALIZER]);
      else if (!service.status.loadBalancer?.ingress) await publish(service);
    } else if (held) {
      if (addresses.has(uid)) cloud.deleteLoadBalancer(uid);
      addresses.delete(uid);
      await setFinalizers(finalizers.filter((finalizer) => finalizer !== FINALIZER));
    }
  });
}
