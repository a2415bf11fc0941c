// Plain gcloud and kubectl, for the cluster that `gketest run` names.
import { execa } from 'execa';

export const { GKETEST_CLUSTER: name, GKETEST_LOCATION: location, GKETEST_PROJECT: project } = process.env;
export const ON_CLUSTER = [`--cluster=${name}`, `--location=${location}`];

export async function gcloud(...args) {
  const { stdout } = await execa('gcloud', [...args, `--project=${project}`, '--quiet', '--format=json']);
  return JSON.parse(stdout || 'null');
}

/** Whether a Compute Engine resource is there. */
export function exists(kind, ...args) {
  return gcloud('compute', ...kind.split(' '), 'describe', ...args).then(
    () => true,
    (error) => (/was not found/.test(error.stderr) ? false : Promise.reject(error)),
  );
}

export const describeCluster = () =>
  gcloud('container', 'clusters', 'describe', name, `--location=${location}`);

export async function operations(type) {
  const all = await gcloud('container', 'operations', 'list', `--location=${location}`);
  return all.filter(
    ({ operationType, targetLink }) =>
      operationType === type && `${targetLink}/`.includes(`/clusters/${name}/`),
  );
}

export const kubectl = async (...args) => (await execa('kubectl', args)).stdout;
export const get = async (...args) => JSON.parse(await kubectl('get', ...args, '-o', 'json'));

export async function nodes(pool) {
  return (await get('nodes', ...(pool ? ['-l', `cloud.google.com/gke-nodepool=${pool}`] : []))).items;
}
