// Autopilot's limits on pods. GKE uses a webhook; here they are a policy that the API server runs itself.
import { poll } from '../../../process/wait.js';
import { type Api, unless } from '../api/client.js';
import type { AutopilotPolicy } from '../contract.js';
import { IDLE_DEPLOYMENT } from '../nodes/system-pods.js';

const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
const CAPABILITIES =
  `AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE NET_RAW SETFCAP SETGID
  SETPCAP SETUID SYS_CHROOT SYS_PTRACE`.split(/\s+/);

const POD_SPEC = `request.kind.kind == 'Pod' ? object.spec
  : request.kind.kind == 'CronJob' ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec`;

/** In CEL: a message for each container `c` of which `test` holds. */
function containersThat(test: string, fault: string): string {
  return `variables.containers.filter(c, ${test}).map(c, 'container ' + string(c.name) + ' ${fault}')`;
}

/** For each rule, in CEL, the list of its violations. */
function violations({ allowNetAdmin }: AutopilotPolicy): Record<string, string> {
  const allowed = JSON.stringify(allowNetAdmin ? [...CAPABILITIES, 'NET_ADMIN'] : CAPABILITIES);
  return {
    'autogke-default-linux-capabilities': containersThat(
      `c.?securityContext.?capabilities.?add.orValue([]).exists(added, !(added in ${allowed}))`,
      'adds a linux capability that is not allowed in Autopilot.',
    ),
    'autogke-disallow-hostnamespaces': `['hostPID', 'hostIPC', 'hostNetwork'].filter(key, key in variables.spec)
      .map(key, 'enabling ' + key + ' is not allowed in Autopilot.')`,
    'autogke-disallow-privilege': containersThat(
      'c.?securityContext.?privileged.orValue(false)',
      'is privileged; not allowed in Autopilot',
    ),
    'autogke-no-host-port': containersThat(
      'c.?ports.orValue([]).exists(port, has(port.hostPort))',
      'specifies host ports, which are disallowed in Autopilot.',
    ),
    'autogke-no-write-mode-hostpath': containersThat(
      `c.?volumeMounts.orValue([]).exists(mount, variables.spec.?volumes.orValue([]).exists(volume,
        volume.name == mount.name && has(volume.hostPath)
        && !(mount.?readOnly.orValue(false) && (volume.hostPath.path + '/').startsWith('/var/log/'))))`,
      'uses a hostPath volume; Autopilot allows only reads under /var/log/.',
    ),
  };
}

function policySpec(autopilot: AutopilotPolicy): object {
  const details = Object.entries(violations(autopilot)).map(
    ([rule, list]) =>
      `[${list}].filter(found, size(found) > 0).map(found, '"[denied by ${rule}]":["' + found.join('","') + '"]')`,
  );
  const resources = ['pods', 'deployments', 'replicasets', 'statefulsets', 'daemonsets', 'jobs', 'cronjobs'];
  const system = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-system'] };
  return {
    matchConstraints: {
      namespaceSelector: { matchExpressions: [system] },
      resourceRules: [
        {
          apiGroups: ['', 'apps', 'batch'],
          apiVersions: ['v1'],
          operations: ['CREATE', 'UPDATE'],
          resources,
        },
      ],
    },
    variables: [
      { name: 'spec', expression: POD_SPEC },
      {
        name: 'containers',
        expression: 'variables.spec.containers + variables.spec.?initContainers.orValue([])',
      },
      { name: 'details', expression: details.join(' + ') },
    ],
    validations: [
      {
        expression: 'size(variables.details) == 0',
        messageExpression: `'GKE Warden rejected the request because it violates one or more constraints. Violations details: {' + variables.details.join(',') + '}'`,
      },
    ],
  };
}

/** Resolves once the limits are in force. */
export async function startAutopilot(api: Api, autopilot: AutopilotPolicy): Promise<void> {
  const metadata = { name: 'warden' };
  await Promise.all([
    api.create(`${ADMISSION}/validatingadmissionpolicies`, { metadata, spec: policySpec(autopilot) }),
    api.create(`${ADMISSION}/validatingadmissionpolicybindings`, {
      metadata,
      spec: { policyName: metadata.name, validationActions: ['Deny'] },
    }),
    api.create('/apis/apps/v1/namespaces/kube-system/deployments', IDLE_DEPLOYMENT),
  ]);
  const forbidden = { metadata, spec: { hostPID: true, containers: [{ name: 'probe', image: 'probe' }] } };
  await poll(
    {
      what: "Autopilot's limits",
      timeoutMs: 180_000,
      intervalMs: 50,
      maxIntervalMs: 200,
      signal: api.signal,
    },
    async () => {
      const admitted = await api
        .create('/api/v1/namespaces/default/pods?dryRun=All', forbidden)
        .catch(unless(422));
      return admitted && 'they are not in force';
    },
  );
}
