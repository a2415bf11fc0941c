// The objects that run a pool's bootstrap on each of its nodes.
import type { KubeObject } from '../objects.js';
import { sha256 } from '../workload.js';
import type { Bundle } from './bootstrap-bundle.js';

/** On a loader's pods. Its value is the pool. */
export const LOADER_LABEL = 'gketest/bootstrap';

/** The one namespace where GKE has quota for system-node-critical pods. */
export const NAMESPACE = 'kube-system';
/** Writable and executable on both COS and Ubuntu nodes; COS mounts /var, /tmp and /home noexec. */
const HOST_FOLDER = '/home/kubernetes/bin/gketest-bootstrap';
const BUNDLE_FOLDER = '/bundle';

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

export function daemonSetSpec(
  pool: string,
  bundle: Bundle,
  loader: string,
  image: string,
): Record<string, unknown> {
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
