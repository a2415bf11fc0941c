import { type Kubeconfig, LISTS } from './document.js';

/** Drops the cluster, user and context of that name. Another current context stays current. */
export function withoutCluster(config: Kubeconfig, name: string): Kubeconfig {
  const rest = { ...config };
  for (const list of LISTS) {
    if (config[list]) rest[list] = config[list].filter((item) => item?.name !== name);
  }
  if (config['current-context'] === name) rest['current-context'] = '';
  return rest;
}
