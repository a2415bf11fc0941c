import { clusterName } from '../config/names.js';
import { storedSettings } from '../gcloud/settings.js';
import { knownClusters } from '../kube/cluster-folder.js';
import { Kube } from '../kube/kube.js';
import type { Options } from './options.js';
import { givenLocation, givenProject, openSite } from './site.js';

/** The cluster's kubectl, if this machine already has its kubeconfig. It asks GKE nothing. */
export async function cachedKube(name: string, options: Options): Promise<Kube | undefined> {
  const site = await openSite(options);
  const project = givenProject(options) ?? (await storedSettings(site.env)).project;
  const location = givenLocation(options);
  const known = await knownClusters(site, clusterName(name));
  const [ref, another] = known.filter(
    (entry) => entry.project === project && entry.location === (location ?? entry.location),
  );
  return ref && !another ? new Kube(site, ref) : undefined;
}
