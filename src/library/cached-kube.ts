import { clusterName } from '../config/names.js';
import { storedSettings } from '../gcloud/settings.js';
import { knownClusters } from '../kube/cluster-folder.js';
import { Kube } from '../kube/kube.js';
import type { Options } from './options.js';
import { givenLocations, givenProject, openSite } from './site.js';

/** The cluster's kubectl, if this machine already has its kubeconfig. It asks GKE nothing. */
export async function cachedKube(name: string, options: Options): Promise<Kube | undefined> {
  const site = await openSite(options);
  const project = givenProject(options) ?? (await storedSettings(site.env)).project;
  const locations = givenLocations(options);
  const known = await knownClusters(site, clusterName(name));
  const [ref, another] = known.filter(
    (entry) => entry.project === project && (locations.length === 0 || locations.includes(entry.location)),
  );
  return ref && !another ? new Kube(site, ref) : undefined;
}
