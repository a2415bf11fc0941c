import { mkdtemp, rm } from 'node:fs/promises';
import { devNull, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../../config/types.js';
import type { Emit } from '../../events.js';
import { classify, errorText } from '../../gcloud/classify.js';
import { Gcloud } from '../../gcloud/gcloud.js';
import { GcloudError } from '../../gcloud/gcloud-error.js';
import { isServiceEnabled, STREAMING_API } from '../../gcloud/services.js';
import { askedSettings } from '../../gcloud/settings.js';
import { whyNoToken } from '../../kube/token-cache.js';
import { type Finding, finding } from './finding.js';
import { checkPermissions, tryListing } from './permissions.js';

export interface Checkup {
  env: NodeJS.ProcessEnv;
  emit: Emit;
  signal: AbortSignal;
}

const COMPUTE_API = 'compute.googleapis.com';

// Each API is tried with a call that gketest makes: listing a project's services takes a role of its own.
const APIS = [
  { service: 'container.googleapis.com', role: 'container.admin', args: ['container', 'clusters', 'list'] },
  {
    service: COMPUTE_API,
    role: 'compute.viewer',
    args: ['compute', 'disks', 'list', '--limit=1'],
    untried: '; labelling and deleting disks takes roles/compute.storageAdmin, which is not tried',
  },
];

export function skipCloud(why: string): Finding[] {
  return [finding('login', 'skipped', why), finding('project', 'skipped', why), ...skipApis(why)];
}

function skipApis(why: string): Finding[] {
  return APIS.map(({ service }) => finding(service, 'skipped', why));
}

/** Checks the login, the project and its APIs, by reading only. */
export async function checkCloud(config: Config, context: Checkup): Promise<Finding[]> {
  const { env, emit, signal } = context;
  const [settings, loginFailure] = await Promise.all([askedSettings(env, emit, signal), tryLogin(context)]);
  const project = config.project ?? settings.project;
  const location = String(config.location ?? settings.location ?? '');
  const findings = [
    loginFailure
      ? finding(
          'login',
          'problem',
          loginFailure,
          'gcloud auth login; in CI, gcloud auth login --cred-file=FILE',
        )
      : finding('login', 'ok', settings.account ?? 'credentials from the environment'),
    project
      ? finding('project', 'ok', project)
      : finding('project', 'problem', 'none is set', 'Give --project, or run gcloud config set project ID'),
    location
      ? finding('location', 'ok', location)
      : finding(
          'location',
          'warning',
          'none is set, and deploy needs one',
          'Give --location, or run gcloud config set compute/zone ZONE',
        ),
  ];
  if (loginFailure || !project) return [...findings, ...skipApis('needs a login and a project')];

  const gcloud = new Gcloud({ project, track: 'ga' }, { env, emit, kubeconfig: devNull });
  const streams = [config, ...Object.values(config.pools ?? {})].some((part) => part.imageStreaming);
  const apis = await Promise.all([
    ...APIS.map((api) => checkApi(gcloud, api, signal)),
    ...(streams ? [checkStreaming(gcloud, signal)] : []),
  ]);
  const computes = apis.some(({ name, status }) => name === COMPUTE_API && status === 'ok');
  return [...findings, ...apis, ...(computes ? await checkPermissions(gcloud, config, signal) : [])];
}

/** gcloud's reason, if kubectl would get no token. The token itself is thrown away. */
async function tryLogin({ env, emit, signal }: Checkup): Promise<string | undefined> {
  const home = await mkdtemp(join(tmpdir(), 'gketest-'));
  try {
    const reason = await whyNoToken({ env, emit, home, contextPrefix: 'gke', credentialEnv: {} }, signal);
    return reason && errorText(reason).split('\n')[0];
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

async function checkApi(
  gcloud: Gcloud,
  { service, role, args, untried = '' }: (typeof APIS)[number],
  signal: AbortSignal,
): Promise<Finding> {
  const failure = await tryListing(gcloud, args, signal);
  if (failure === undefined) return finding(service, 'ok', `enabled, and open to this account${untried}`);
  const { project } = gcloud.scope;
  const kind = classify(failure);
  if (kind === 'api-disabled') return disabled(service, project);
  const fixes: Record<string, string> = {
    login: 'gcloud auth login',
    denied: `Check that the project's ID is ${project}, and that the account has roles/${role} there.`,
  };
  const fix = fixes[kind] ?? `Check the project's ID (${project}), the network and any proxy, and try again.`;
  return finding(service, 'problem', failure, fix);
}

async function checkStreaming(gcloud: Gcloud, signal: AbortSignal): Promise<Finding> {
  try {
    const enabled = await isServiceEnabled(gcloud, STREAMING_API, signal);
    return enabled ? finding(STREAMING_API, 'ok', 'enabled') : disabled(STREAMING_API, gcloud.scope.project);
  } catch (error) {
    if (!(error instanceof GcloudError)) throw error;
    return finding(STREAMING_API, 'skipped', error.text);
  }
}

function disabled(service: string, project: string): Finding {
  return finding(
    service,
    'problem',
    `not enabled in ${project}`,
    `gcloud services enable ${service} --project=${project}`,
  );
}
