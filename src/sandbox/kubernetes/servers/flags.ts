import { AUDIT_LOG, AUDIT_POLICY } from './audit.js';
import { type Keys, writePrivate } from './keys.js';

// Left out: those that need a network or a cloud, and the node lifecycle controller, which wants heartbeats.
const CONTROLLERS = [
  'deployment,replicaset,replicationcontroller,daemonset,statefulset,job,cronjob,ttl-after-finished',
  'disruption,taint-eviction-controller,podgc,namespace,garbagecollector,resourcequota',
  'serviceaccount,serviceaccount-token,root-ca-cert-publisher,clusterrole-aggregation',
  'persistentvolume-binder,pvc-protection,pv-protection,ephemeral-volume',
].join(',');

export interface Wiring {
  /** The programs run in it, so flags name its files by relative paths. */
  folder: string;
  keys: Keys;
  /** Of the controllers and the simulator. */
  token: string;
  gatewayUrl: string;
}

function kubeconfig(server: string, { certFile }: Keys, user: object): object {
  return {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'it', cluster: { server, 'certificate-authority': certFile } }],
    users: [{ name: 'it', user }],
    contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
    'current-context': 'it',
  };
}

/** Writes the files that the flags below name. */
export async function writeSettings(
  { folder, keys, token, gatewayUrl }: Wiring,
  port: number,
): Promise<void> {
  const client = { 'client-certificate': keys.certFile, 'client-key': keys.keyFile };
  const tlsConfig = { caBundle: keys.certFile, clientCert: keys.certFile, clientKey: keys.keyFile };
  const connection = { proxyProtocol: 'HTTPConnect', transport: { tcp: { url: gatewayUrl, tlsConfig } } };
  const files = {
    'tokens.csv': `${token},system:sandbox,sandbox,system:masters\n`,
    'controllers.json': kubeconfig(`https://127.0.0.1:${port}`, keys, { token }),
    'authenticate.json': kubeconfig(`${gatewayUrl}/authenticate`, keys, client),
    'authorize.json': kubeconfig(`${gatewayUrl}/authorize`, keys, client),
    'audit-policy.json': AUDIT_POLICY,
    'egress.json': {
      apiVersion: 'apiserver.k8s.io/v1beta1',
      kind: 'EgressSelectorConfiguration',
      egressSelections: ['cluster', 'controlplane'].map((name) => ({ name, connection })),
    },
    'scheduler.json': {
      apiVersion: 'kubescheduler.config.k8s.io/v1',
      kind: 'KubeSchedulerConfiguration',
      clientConnection: { kubeconfig: 'controllers.json', qps: 500, burst: 1000 },
      leaderElection: { leaderElect: false },
    },
  };
  await Promise.all(Object.entries(files).map(([name, content]) => writePrivate(folder, name, content)));
}

export const FLAGS = {
  'kube-apiserver': [
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=127.2.0.0/16',
    '--tls-cert-file=tls.crt',
    '--tls-private-key-file=tls.key',
    '--service-account-issuer=https://sandbox.invalid',
    '--service-account-key-file=tls.key',
    '--service-account-max-token-expiration=48h',
    '--service-account-signing-key-file=tls.key',
    '--token-auth-file=tokens.csv',
    '--authentication-token-webhook-config-file=authenticate.json',
    '--authentication-token-webhook-version=v1',
    '--authentication-token-webhook-cache-ttl=0s',
    '--authorization-webhook-config-file=authorize.json',
    '--authorization-webhook-version=v1',
    '--audit-policy-file=audit-policy.json',
    `--audit-log-path=${AUDIT_LOG}`,
    '--egress-selector-config-file=egress.json',
    '--kubelet-preferred-address-types=InternalIP',
    '--kubelet-client-certificate=tls.crt',
    '--kubelet-client-key=tls.key',
    '--allow-privileged',
    // No pod can serve a webhook, and one that fails closed would block everything after its chart.
    '--disable-admission-plugins=MutatingAdmissionWebhook,ValidatingAdmissionWebhook,TaintNodesByCondition',
    // On etcd 3.4 the cache works only with constant progress reports, which triple the idle CPU.
    '--watch-cache=false',
    '--enable-priority-and-fairness=false',
    '--profiling=false',
  ],
  'kube-controller-manager': [
    '--kubeconfig=controllers.json',
    '--leader-elect=false',
    '--secure-port=0',
    '--service-account-private-key-file=tls.key',
    '--root-ca-file=tls.crt',
    '--flex-volume-plugin-dir=plugins',
    '--kube-api-qps=500',
    '--kube-api-burst=1000',
    '--pvclaimbinder-sync-period=1s',
    `--controllers=${CONTROLLERS}`,
  ],
  'kube-scheduler': ['--secure-port=0', '--config=scheduler.json'],
};
