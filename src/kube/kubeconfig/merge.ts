import { type Kubeconfig, type Mapping, mappingAt } from './document.js';

/** A cluster, its user and their context, all under one name. */
export interface ClusterEntry {
  name: string;
  cluster: Mapping;
  user: Mapping;
}

/** Adds or replaces the entry and makes it current. A namespace or proxy that the user gave it stays. */
export function withCluster(config: Kubeconfig, { name, cluster, user }: ClusterEntry): Kubeconfig {
  const old = (list: Kubeconfig['users'], key: string): Mapping =>
    mappingAt(
      list?.find((item) => item?.name === name),
      key,
    );
  const proxy = old(config.clusters, 'cluster')['proxy-url'];
  const context = { ...old(config.contexts, 'context'), cluster: name, user: name };
  return {
    apiVersion: 'v1',
    kind: 'Config',
    ...config,
    clusters: put(config.clusters, { name, cluster: proxy ? { ...cluster, 'proxy-url': proxy } : cluster }),
    contexts: put(config.contexts, { name, context }),
    users: put(config.users, { name, user }),
    'current-context': name,
  };
}

function put(list: Kubeconfig['users'], item: Mapping): (Mapping | null)[] {
  const others = (list ?? []).filter((other) => other?.name !== item.name);
  const place = list?.findIndex((other) => other?.name === item.name) ?? -1;
  return others.toSpliced(place < 0 ? others.length : place, 0, item);
}
