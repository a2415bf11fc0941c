import type { Emit } from '../../events.js';

export type ToolName =
  'gcloud' | 'kubectl' | 'helm' | 'etcd' | 'kube-apiserver' | 'kube-controller-manager' | 'kube-scheduler';

export interface InstallOptions {
  env: NodeJS.ProcessEnv;
  emit: Emit;
  signal?: AbortSignal | undefined;
}

interface Tool {
  /** The version that gets installed. */
  pinned: string;
  condaPackage: string;
  versionArgs: string[];
  /** A copy on PATH suits from the first version up to, but not including, the second. */
  suits: [from: string, below?: string];
}

const KUBERNETES = '1.34.3';

// The older minors that the sandbox serves are emulated by this one.
const SERVER: Tool = {
  pinned: KUBERNETES,
  condaPackage: 'kubernetes-server',
  versionArgs: ['--version'],
  suits: ['1.34', '1.35'],
};

export const CATALOG: Record<ToolName, Tool> = {
  gcloud: { pinned: '588.0.0', condaPackage: 'google-cloud-sdk', versionArgs: ['version'], suits: ['528'] },
  // Within one minor of the server build, and as near as can be to the minors that it emulates.
  kubectl: {
    pinned: KUBERNETES,
    condaPackage: 'kubernetes-client',
    versionArgs: ['version', '--client'],
    suits: ['1.33', '1.35'],
  },
  helm: {
    pinned: '4.2.0',
    condaPackage: 'kubernetes-helm',
    versionArgs: ['version', '--short'],
    suits: ['3.14'],
  },
  // etcd 3.7 drops the experimental flags that the control plane passes.
  etcd: { pinned: '3.4.16', condaPackage: 'etcd', versionArgs: ['--version'], suits: ['3.4.16', '3.7'] },
  'kube-apiserver': SERVER,
  'kube-controller-manager': SERVER,
  'kube-scheduler': SERVER,
};

export const SANDBOX_TOOLS = Object.keys(CATALOG) as ToolName[];

export function condaSpec(name: ToolName): string {
  return `${CATALOG[name].condaPackage}=${CATALOG[name].pinned}`;
}

/** Not by `localeCompare`, whose first use takes 20 ms. */
export function isAtLeast(version: string, floor: string): boolean {
  const padded = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(9, '0'));
  return padded(version) >= padded(floor);
}

export function suitsSandbox(name: ToolName, version: string): boolean {
  // gcloud's kubectl dispatcher asks the server for its version, then runs some other kubectl.
  if (version.includes('dispatcher')) return false;
  const [from, below] = CATALOG[name].suits;
  return isAtLeast(version, from) && !(below && isAtLeast(version, below));
}
