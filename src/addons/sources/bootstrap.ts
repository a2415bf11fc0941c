import { readFile } from 'node:fs/promises';
import { packageFile } from '../../package-files.js';
import type { Context } from '../context.js';
import { containersOf, crashOf, type Pod } from '../health/pod-state.js';
import { deleteObjects, type KubeObject, listAll } from '../objects.js';
import { keyOf } from '../record.js';
import { digestOf, sha256, type Workload } from '../workload.js';
import { APPLY, applyObjects } from './apply.js';
import { type Bundle, bundleBootstrap } from './bootstrap-bundle.js';

/** On a loader's pods. Its value is the pool. */
export const LOADER_LABEL = 'gketest/bootstrap';

const IMAGE =
  'docker.io/library/busybox:1.37.0@sha256:a7dbc319b1438115a207e11930dc4bb3e643dcb3ec0bdd694bb36cd8fad289ec';
/** Writable and executable on both COS and Ubuntu nodes; COS mounts /var, /tmp and /home noexec. */
const HOST_FOLDER = '/home/kubernetes/bin/gketest-bootstrap';
const BUNDLE_FOLDER = '/bundle';
const TIMEOUT_MS = 15 * 60_000;
/** The kubelet restarts a script that fails, which gets it past a passing fault such as a locked apt. */
const SCRIPT_RESTARTS = 3;
/** The one namespace where GKE has quota for system-node-critical pods. */
const NAMESPACE = 'kube-system';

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

export function loaderObjects(pool: string): [configMap: KubeObject, daemonSet: KubeObject] {
  const metadata = { name: loaderName(pool), namespace: NAMESPACE, labels: { [LOADER_LABEL]: pool } };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata },
    { apiVersion: 'apps/v1', kind: 'DaemonSet', metadata },
  ];
}

function loaderName(pool: string): string {
  return `gketest-bootstrap-${pool}`;
}

function daemonSetSpec(pool: string, bundle: Bundle, loader: string, image: string): Record<string, unknown> {
  const labels = { [LOADER_LABEL]: pool };
  const common = { image, resources: { requests: { cpu: '1m', memory: '4Mi' } } };
  return {
    selector: { matchLabels: labels },
    updateStrategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: '100%' } },
    template: {
      metadata: { labels, annotations: { 'gketest/loader': sha256(loader) } },
      spec: {
        nodeSelector: { 'cloud.google.com/gke-nodepool': pool },
        tolerations: [{ operator: 'Exists' }],
        priorityClassName: 'system-node-critical',
        hostPID: true,
        // So that it can run before the node has a pod network.
        hostNetwork: true,
        automountServiceAccountToken: false,
        terminationGracePeriodSeconds: 1,
        // The kubelet runs init containers again after a reboot. No limits: the script runs in this cgroup.
        initContainers: [
          {
            ...common,
            name: 'bootstrap',
            command: [
              'sh',
              `${BUNDLE_FOLDER}/loader.sh`,
              `${BUNDLE_FOLDER}/bundle.tar.gz`,
              bundle.checksum,
              HOST_FOLDER,
              bundle.entry,
            ],
            securityContext: { privileged: true },
            terminationMessagePolicy: 'FallbackToLogsOnError',
            volumeMounts: [
              { name: 'bundle', mountPath: BUNDLE_FOLDER, readOnly: true },
              { name: 'host', mountPath: HOST_FOLDER },
            ],
          },
        ],
        containers: [
          {
            ...common,
            name: 'done',
            command: ['sleep', '2147483647'],
            securityContext: {
              runAsUser: 65534,
              allowPrivilegeEscalation: false,
              capabilities: { drop: ['ALL'] },
            },
          },
        ],
        volumes: [
          { name: 'bundle', configMap: { name: loaderName(pool) } },
          { name: 'host', hostPath: { path: HOST_FOLDER, type: 'DirectoryOrCreate' } },
        ],
      },
    },
  };
}
