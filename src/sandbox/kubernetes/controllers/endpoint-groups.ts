import { sleep } from '../../../process/wait.js';
import { digest } from '../../ids.js';
import type { Api } from '../api/client.js';
import type { Mirror } from '../api/mirror.js';
import { type KubeObject, pathOf } from '../api/objects.js';
import type { Cloud } from '../contract.js';

const WANTED = 'cloud.google.com/neg';
const STATUS = 'cloud.google.com/neg-status';
/** GKE takes up to two minutes. */
const COLLECTION_MS = 2000;

/** By port. A Service that only says `ingress: true`, as most do on GKE, has none. */
function groupsOf({ metadata: { annotations, uid, namespace, name } }: KubeObject): [string, string][] {
  const ports: Record<string, { name?: string }> =
    JSON.parse(annotations?.[WANTED] ?? '{}').exposed_ports ?? {};
  const usual = (port: string): string =>
    `k8s1-${digest(uid)}-${`${namespace}-${name}`.slice(0, 32)}-${port}`;
  return Object.entries(ports).map(([port, given]) => [port, given.name ?? usual(port)]);
}

/** Plays GKE's NEG controller. No finalizer holds the Service: its groups go later, if the cluster still lives. */
export function runEndpointGroupController<T extends KubeObject>(
  api: Api,
  cloud: Cloud,
  services: Mirror<T>,
): void {
  const made = new Map<string, string[]>();
  services.reconcile(async (service) => {
    const { uid, namespace, name, annotations } = service.metadata;
    const groups = groupsOf(service);
    if (groups.length === 0 || annotations?.[STATUS]) return;
    made.set(
      uid,
      groups.map(([, group]) => group),
    );
    const [zones] = groups.map(([port, group]) =>
      cloud.createEndpointGroups(group, JSON.stringify({ namespace, 'service-name': name, port })),
    );
    const status = JSON.stringify({ network_endpoint_groups: Object.fromEntries(groups), zones });
    await api.patch(pathOf('services', service), { metadata: { uid, annotations: { [STATUS]: status } } });
  });
  services.onChange(({ metadata: { uid } }, gone) => {
    for (const group of gone ? (made.get(uid) ?? []) : []) {
      sleep(COLLECTION_MS, api.signal).then(
        () => cloud.deleteEndpointGroups(group),
        () => {},
      );
    }
  });
}
