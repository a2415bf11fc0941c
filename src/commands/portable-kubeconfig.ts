import { APPLY } from '../addons/sources/apply.js';
import { formatDuration, parseDuration } from '../config/duration.js';
import { GketestError } from '../errors.js';
import { execute } from '../execute/execute.js';
import type { Cluster } from '../gcloud/replies.js';
import { ACCOUNT, ACCOUNT_MANIFEST, portableKubeconfig } from '../kube/portable.js';
import { connect, serverOf } from '../model/connect.js';
import type { Findings } from '../model/findings.js';
import type { PortableKubeconfig } from '../model/reports.js';
import { assertMayChange, assertStays, refOf, type Session } from '../model/session.js';
import { inTurn, kubectlStep, type Step } from '../plan/step.js';

/** Kubernetes grants no shorter token. */
const SHORTEST_MS = 10 * 60_000;

/** Writes a kubeconfig that works without gcloud and gketest, for `ttl`. */
export async function writePortableKubeconfig(
  session: Session,
  cluster: Cluster,
  ttl = '4h',
): Promise<PortableKubeconfig> {
  const ttlMs = parseDuration(ttl);
  if (ttlMs < SHORTEST_MS) {
    throw new GketestError('bad-input', `Kubernetes grants no token for as little as ${ttl}.`, {
      hint: 'Give 10m or more.',
    });
  }
  assertMayChange(session, cluster);
  assertStays(cluster);
  assertTakesTokens(session, cluster);
  const { context } = await connect(session, cluster);
  const kubeconfig = portableKubeconfig(session.site, refOf(session, cluster));
  const { namespace, name } = ACCOUNT;
  const seconds = Math.ceil(ttlMs / 1000);
  const apply = [...APPLY, '--field-manager=gketest-portable', '--filename=-'];
  const create = ['kubectl', 'create', 'token', name, `--namespace=${namespace}`, `--duration=${seconds}s`];
  const description = `Write its token for ${formatDuration(ttlMs)} into ${kubeconfig}`;
  const steps = inTurn<Step>([
    kubectlStep(cluster, `Make the service account ${namespace}/${name} cluster-admin`, apply, {
      input: ACCOUNT_MANIFEST,
    }),
    {
      kind: 'token',
      id: 'token',
      description,
      place: cluster,
      command: [...create, '--output=json'],
      seconds,
    },
  ]);
  const findings: Partial<Findings> = {};
  await execute(session, { steps }, { findings });
  return { name: cluster.name, kubeconfig, context, expiresAt: findings.tokenExpiry ?? '' };
}

function assertTakesTokens(session: Session, cluster: Cluster): void {
  const dns = cluster.controlPlaneEndpointsConfig?.dnsEndpointConfig;
  if (serverOf(cluster)?.server !== `https://${dns?.endpoint}` || dns?.enableK8sTokensViaDns) return;
  const { project, location, name } = refOf(session, cluster);
  throw new GketestError(
    'refused',
    `Cluster ${name} is reached through its DNS endpoint, which takes no token of a Kubernetes service account.`,
    {
      hint: `Use \`endpoint: public\` or \`internal\`, or allow such tokens: gcloud container clusters update ${name} --project ${project} --location ${location} --enable-k8s-tokens-via-dns`,
    },
  );
}
