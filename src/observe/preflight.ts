// What would otherwise fail only after a cluster has been paid for.

import { checkWorkloads } from '../addons/sources/preflight.js';
import type { Workload } from '../addons/workload.js';
import { refuse } from '../config/faults.js';
import { hasRecentGcloudKeys, keysBeyondGcloud } from '../config/gcloud-keys.js';
import { regionOf } from '../config/location.js';
import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import { gcloudCommand } from '../gcloud/gcloud.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import { isServiceEnabled, readGcloudRelease, STREAMING_API } from '../gcloud/services.js';
import { checkKubeconfig, checkToken } from '../kube/credentials.js';
import type { Session } from '../model/session.js';
import type { Plan } from '../plan/step.js';
import { checkHome } from '../process/home.js';
import { run } from '../process/run.js';
import { hasCloudNat } from './network.js';

const UNKNOWN_FLAG = '--only-check-the-other-flags';

/** The tools and files on this machine. Gives what the config wants installed. */
export async function checkMachine(session: Session, config: Config): Promise<Workload[]> {
  const { site, kubeSite, emit, signal, userKubeconfig } = session;
  checkHome(kubeSite.home);
  if (userKubeconfig) await checkKubeconfig(userKubeconfig);
  if (config.waitFor === 'none') return [];
  const env = { ...site.env, KUBECONFIG: '/dev/null' };
  const [workloads] = await Promise.all([
    checkWorkloads(config, { env: site.env, emit, signal }),
    run(['kubectl', 'version', '--client'], { env, signal, timeoutMs: 60_000 }),
    checkToken(kubeSite, signal),
  ]);
  return workloads;
}

/** What a plan needs of gcloud and of the project. A plan that needs nothing special costs no call. */
export async function checkPlan(session: Session, config: Config, plan: Plan): Promise<void> {
  const words = plan.steps.flatMap(({ command = [] }) => command);
  const sendsFiles = words.some((word) => /^--(containerd|system)-config-from-file=/.test(word));
  await Promise.all([
    words.includes('--enable-image-streaming') && checkStreamingApi(session),
    sendsFiles && hasRecentGcloudKeys(config) && checkGcloudRelease(session, config),
    checkPoolFlags(session, config, plan),
    config.privateNodes && checkCloudNat(session, config, plan),
  ]);
}

async function checkCloudNat(
  session: Session,
  { network = 'default' }: Config,
  { steps }: Plan,
): Promise<void> {
  const create = steps.find(({ id }) => id === 'create');
  if (!create) return;
  const region = regionOf(create.place.location);
  const hasNat = await hasCloudNat(session, { network, region });
  if (hasNat) return;
  const finding = hasNat === false ? 'has none' : 'could not be checked for one';
  const message = `Private nodes need Cloud NAT to pull images from outside Google Cloud, and network ${network} ${finding} in ${region}.`;
  session.emit({ type: 'warning', message });
}

/** gcloud lists every flag that it does not know before it sends anything, so one made-up flag makes it a checker. */
async function checkPoolFlags(
  { gcloud, signal }: Session,
  { pools }: Config,
  { steps }: Plan,
): Promise<void> {
  const created = Object.entries(pools).filter(([name]) => steps.some(({ id }) => id === `create/${name}`));
  const lists = new Map(created.map(([name, { gcloudFlags = [] }]) => [gcloudFlags.join('\0'), name]));
  lists.delete('');
  const check = async ([flags, name]: [string, string]): Promise<void> => {
    const words = ['container', 'node-pools', 'create', name, ...flags.split('\0'), UNKNOWN_FLAG];
    await gcloud.send(gcloudCommand(gcloud.scope, words), { signal }).catch((error: unknown) => {
      if (!isGcloudError(error, 'invalid')) throw error;
      const [reason = ''] = error.text.replace(UNKNOWN_FLAG, '').split(/\n\s*(?:Usage:|To search the help)/);
      if (reason.trim() === 'unrecognized arguments:') return;
      refuse(
        `pools.${name}.gcloudFlags: gcloud refuses them: ${reason.replace(/\s+/g, ' ').trim()}`,
        'Nothing was changed. `gcloud container node-pools create --help` lists the flags.',
      );
    });
  };
  await Promise.all([...lists].map(check));
}

async function checkStreamingApi({ gcloud, signal, emit }: Session): Promise<void> {
  const { project } = gcloud.scope;
  const enable = `gcloud services enable ${STREAMING_API} --project ${project}`;
  try {
    if (await isServiceEnabled(gcloud, STREAMING_API, signal)) return;
  } catch (error) {
    if (!isGcloudError(error, 'denied', 'api-disabled')) throw error;
    const message = `The account may not look whether ${STREAMING_API} is enabled. Image streaming needs it: ${enable}`;
    return emit({ type: 'warning', message });
  }
  throw new GketestError(
    'environment',
    `Image streaming needs ${STREAMING_API}, which is not enabled in ${project}.`,
    {
      hint: enable,
    },
  );
}

async function checkGcloudRelease({ gcloud, signal }: Session, config: Config): Promise<void> {
  const release = await readGcloudRelease(gcloud, signal);
  const keys = release === undefined ? [] : keysBeyondGcloud(config, release);
  if (keys.length === 0) return;
  throw new GketestError(
    'environment',
    `gcloud ${release} is too old for ${keys.join(', ')}. Nothing was changed.`,
    {
      hint: 'Update it with `gcloud components update` or your package manager.',
    },
  );
}
