import { readFile } from 'node:fs/promises';
import type { Context } from '../../kube/context.js';
import { packageFile } from '../../package-files.js';
import { containersOf, crashOf, type Pod } from '../health/pod-state.js';
import { deleteObjects, listAll } from '../objects.js';
import { keyOf } from '../record.js';
import { digestOf, type Workload } from '../workload.js';
import { APPLY, applyObjects } from './apply.js';
import { bundleBootstrap } from './bootstrap-bundle.js';
import { daemonSetSpec, LOADER_LABEL, loaderObjects, NAMESPACE } from './loader.js';

const IMAGE =
  'docker.io/library/busybox:1.37.0@sha256:a7dbc319b1438115a207e11930dc4bb3e643dcb3ec0bdd694bb36cd8fad289ec';
const TIMEOUT_MS = 15 * 60_000;
/** The kubelet restarts a script that fails, which gets it past a passing fault such as a locked apt. */
const SCRIPT_RESTARTS = 3;

/** A pool's bootstrap: a ConfigMap with the script, and a DaemonSet that runs it on each node. */
export async function bootstrapWorkload(
  pool: string,
  path: string,
  env: NodeJS.ProcessEnv,
): Promise<Workload> {
  const bundle = await bundleBootstrap(path);
  const loader = await readFile(packageFile('config', 'bootstrap', 'loader.sh'), 'utf8');
  const [configMap, daemonSet] = loaderObjects(pool);
  const spec = daemonSetSpec(pool, bundle, loader, env.GKETEST_BOOTSTRAP_IMAGE || IMAGE);
  const binaryData = { 'bundle.tar.gz': bundle.archive.toString('base64') };
  return {
    key: keyOf('bootstrap', pool),
    title: `the bootstrap of pool ${pool}`,
    digest: digestOf(spec),
    command: ['kubectl', ...APPLY, '--filename=-'],
    after: [],
    wait: true,
    pool,
    timeoutMs: TIMEOUT_MS,
    timeoutHint: 'The script must exit. Start anything that keeps running with systemd-run.',
    apply: async (ctx) => {
      const applied = await applyObjects(ctx, [
        { ...configMap, data: { 'loader.sh': loader }, binaryData },
        { ...daemonSet, spec },
      ]);
      // An earlier run's failures get a fresh start, in place of the kubelet's growing back-off.
      const failing = await failingLoaders(ctx, pool);
      await deleteObjects(
        ctx,
        failing.map(({ metadata }) => ({ apiVersion: 'v1', kind: 'Pod', metadata })),
      );
      return applied;
    },
  };
}

/** The pods of a pool's loader whose script has failed time and again. */
export async function failingLoaders(ctx: Context, pool: string): Promise<Pod[]> {
  const labelSelector = `${LOADER_LABEL}=${pool}`;
  const pods = await listAll<Pod>(ctx, `/api/v1/namespaces/${NAMESPACE}/pods`, { labelSelector });
  return pods.filter((pod) =>
    containersOf(pod).some(
      (status) => crashOf(status) && !status.state?.running && status.restartCount >= SCRIPT_RESTARTS,
    ),
  );
}
