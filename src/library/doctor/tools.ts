import { toGketestError } from '../../errors.js';
import { startFailure } from '../../process/start-failure.js';
import { CATALOG, type InstallOptions, isAtLeast, SANDBOX_TOOLS } from '../../sandbox/tools/catalog.js';
import { findTool } from '../../sandbox/tools/inspect.js';
import { copiesOnPath } from '../../sandbox/tools/on-path.js';
import { releaseArch } from '../../sandbox/tools/releases.js';
import { toolVersion } from '../../sandbox/tools/version.js';
import { type Finding, finding } from './finding.js';

type Client = 'gcloud' | 'kubectl' | 'helm';

const OLDEST: Record<Client, string> = {
  gcloud: CATALOG.gcloud.suits[0],
  // One minor behind the oldest that GKE still offers.
  kubectl: '1.29',
  helm: CATALOG.helm.suits[0],
};

/** Checks the copy on PATH, which is the one that runs against real GKE. */
export async function checkClient(name: Client, needed: boolean, options: InstallOptions): Promise<Finding> {
  const [path] = copiesOnPath(name, options.env);
  const howToGet = startFailure(name, undefined, 'ENOENT').hint;
  const status = needed ? 'problem' : 'warning';
  const unneeded = needed ? '' : '; only chart add-ons need it';
  if (!path) return finding(name, status, `not on PATH${unneeded}`, howToGet);
  const version = await toolVersion(name, path, options);
  if (!version) return finding(name, status, `${path} does not tell its version${unneeded}`, howToGet);
  if (isAtLeast(version, OLDEST[name])) return finding(name, 'ok', `${version} at ${path}`);
  const fix =
    name === 'gcloud' ? 'gcloud components update, or update it with your package manager.' : howToGet;
  return finding(name, 'warning', `${version} at ${path}; gketest expects ${OLDEST[name]} or later`, fix);
}

/** A finding for each of the sandbox's tools, or one for a platform that cannot have them. */
export async function checkSandboxTools(options: InstallOptions): Promise<Finding[]> {
  const findings = await Promise.all(
    SANDBOX_TOOLS.map(async (name) => {
      const found = await findTool(name, options);
      if (found) return finding(name, 'ok', `${found.version} at ${found.path}`);
      const detail = `none on PATH suits; ${CATALOG[name].pinned} is installed on first use`;
      return finding(name, 'warning', detail, 'gketest sandbox install');
    }),
  );
  try {
    if (findings.some(({ status }) => status !== 'ok')) releaseArch(process);
    return findings;
  } catch (thrown) {
    const { message, hint } = toGketestError(thrown);
    return [finding('platform', 'problem', message, hint)];
  }
}

/** The sandbox's tools in one line, for someone who is checking real GKE and does not depend on them. */
export function summariseSandbox(tools: Finding[]): Finding {
  const lacking = tools.filter(({ status }) => status !== 'ok');
  const [first] = lacking;
  if (!first) return finding('sandbox', 'ok', 'its tools are installed');
  if (first.status === 'problem') return { ...first, name: 'sandbox', status: 'skipped' };
  const detail = `lacks ${lacking.map(({ name }) => name).join(', ')}; real GKE does not need them`;
  return { ...first, name: 'sandbox', detail };
}
