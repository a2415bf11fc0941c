import { dirname, join } from 'node:path';
import { GketestError } from '../errors.js';

export type Program = 'kubectl' | 'helm';

export interface Target {
  kubeconfig: string;
  context: string;
}

const CONTEXT_FLAG = { kubectl: '--context', helm: '--kube-context' };
const SERVER_FLAGS = { kubectl: ['--server', '--cluster'], helm: ['--kube-apiserver'] };

// Any other first word is a plugin's name, before which kubectl allows no flag.
const KUBECTL_COMMANDS =
  `annotate api-resources api-versions apply attach auth autoscale certificate cluster-info config cordon
  cp create debug delete describe diff drain edit events exec explain expose get label logs patch
  port-forward proxy replace rollout run scale set taint top uncordon version wait`.split(/\s+/);

/** The command, aimed at the target by flags, so that it goes to the same cluster when pasted. */
export function commandFor(program: Program, args: string[], target: Target): string[] {
  const [first = ''] = args;
  if (program === 'kubectl' && !first.startsWith('-') && !KUBECTL_COMMANDS.includes(first)) {
    return [program, ...args];
  }
  refuseOtherTarget(program, args, target);
  return [
    program,
    `--kubeconfig=${target.kubeconfig}`,
    `${CONTEXT_FLAG[program]}=${target.context}`,
    ...args,
  ];
}

/** The caller's environment, less whatever in it names a cluster. */
export function environmentFor(env: NodeJS.ProcessEnv, { kubeconfig }: Target): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !/^(HELM_KUBE|KUBERNETES_MASTER$)/.test(name));
  // kubectl keeps what it learns of a server by address, and a later cluster may get the same one.
  return {
    ...Object.fromEntries(kept),
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: join(dirname(kubeconfig), 'cache'),
  };
}

/** Whether a command may use standard input or the terminal, which cannot be given to it twice. */
export function mayReadInput(args: string[]): boolean {
  return args.some((word) =>
    /^(-|-f-|edit|-t?it?|--(stdin|tty|interactive)\b.*)$|=-$|(^|=)\/(dev|proc)\//.test(word),
  );
}

function refuseOtherTarget(program: Program, args: string[], { kubeconfig, context }: Target): void {
  const allowed = new Map<string, string | undefined>([
    ['--kubeconfig', kubeconfig],
    [CONTEXT_FLAG[program], context],
    ...SERVER_FLAGS[program].map((flag): [string, undefined] => [flag, undefined]),
  ]);
  const words = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  for (const [index, word] of words.entries()) {
    const spelt =
      program === 'kubectl' ? word.replace(/^-s$/, '--server').replace(/^-s=?/, '--server=') : word;
    const [, flag = '', value = words[index + 1]] = /^([^=]*)(?:=(.*))?$/s.exec(spelt) ?? [];
    if (!allowed.has(flag) || value === allowed.get(flag)) continue;
    throw new GketestError(
      'bad-input',
      `${flag} would send this ${program} call elsewhere than ${context}.`,
      {
        hint: `Leave the flag out, or run ${program} itself.`,
      },
    );
  }
}
