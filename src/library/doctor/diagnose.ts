import { needsHelm } from '../../addons/sources/preflight.js';
import { parseDuration } from '../../config/duration.js';
import type { Config } from '../../config/types.js';
import { toGketestError } from '../../errors.js';
import { step } from '../../events.js';
import { withDeadline } from '../../process/wait.js';
import type { Options } from '../options.js';
import { openSite, usesSandbox } from '../site.js';
import { type Checkup, checkCloud, skipCloud } from './cloud.js';
import { type Finding, finding } from './finding.js';
import { checkClient, checkSandboxTools, summariseSandbox } from './tools.js';

/** Checks what `config` needs in order to be deployed, and installs and changes nothing. */
export async function diagnose(config: Config, options: Options): Promise<Finding[]> {
  const { env = process.env, onEvent: emit = () => {}, timeout = '5m' } = options;
  const deadline = {
    timeoutMs: parseDuration(timeout),
    signal: options.signal,
    waitingFor: () => 'the checks',
  };
  const check = usesSandbox(options) ? diagnoseSandbox : diagnoseGke;
  return step(emit, 'Check the tools and the project', () =>
    withDeadline(deadline, (signal) => check(config, { env, emit, signal })),
  );
}

async function diagnoseGke(config: Config, context: Checkup): Promise<Finding[]> {
  const [gcloud, kubectl, helm] = await Promise.all([
    checkClient('gcloud', true, context),
    checkClient('kubectl', true, context),
    checkClient('helm', needsHelm(config), context),
  ]);
  const cloud = gcloud.status === 'problem' ? skipCloud('needs gcloud') : await checkCloud(config, context);
  return [gcloud, kubectl, helm, ...cloud, summariseSandbox(await checkSandboxTools(context))];
}

async function diagnoseSandbox(config: Config, context: Checkup): Promise<Finding[]> {
  const { env, emit, signal } = context;
  const tools = await checkSandboxTools(context);
  if (tools.some(({ status }) => status !== 'ok'))
    return [...tools, ...skipCloud("needs the sandbox's tools")];
  try {
    const site = await openSite({ sandbox: true, env, onEvent: emit, signal });
    return [...tools, ...(await checkCloud(config, { ...context, env: site.env }))];
  } catch (thrown) {
    signal.throwIfAborted();
    const { message, hint } = toGketestError(thrown);
    return [...tools, finding('sandbox', 'problem', message, hint), ...skipCloud('needs the sandbox')];
  }
}
