import { dirname, join } from 'node:path';
import { GketestError } from '../errors.js';

export type Program = 'kubectl' | 'helm';

export interface KubeTarget {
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

// These go on talking to the server after a change, and would make that change anew.
const SEVERAL_STEPS = ['debug', 'delete', 'drain', 'replace', 'rollout', 'run'];
// These may meet a refused connection between two objects, and cannot then start over.
const ONCE_PER_OBJECT = ['annotate', 'autoscale', 'create', 'expose', 'label', 'patch', 'taint'];
const MANY_OBJECTS = /^-[fkl]|^--(filename|kustomize|selector|field-selector|all)(=|$)/;

// In a pod, such as a CI runner's, KUBERNETES_SERVICE_HOST makes that pod's namespace kubectl's default.
const NAMES_A_CLUSTER = /^(HELM_KUBE|KUBERNETES_(MASTER|SERVICE_HOST)$)/;

/** The command, aimed at the target by flags, so that it goes to the same cluster when pasted. */
export function commandFor(program: Program, args: string[], target: KubeTarget): string[] {
  if (program === 'kubectl' && isPlugin(args)) return [program, ...args];
  refuseOtherTarget(program, args, target);
  return [
    program,
    `--kubeconfig=${target.kubeconfig}`,
    `${CONTEXT_FLAG[program]}=${target.context}`,
    ...args,
  ];
}

/** The caller's environment, less whatever in it names a cluster. */
export function environmentFor(env: NodeJS.ProcessEnv, { kubeconfig }: KubeTarget): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(([name]) => !NAMES_A_CLUSTER.test(name));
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

/** Whether a kubectl command that ends on a refused connection may have done a part of its work before. */
export function mayStopHalfway(args: string[]): boolean {
  if (isPlugin(args)) return true;
  const words = ownWords(args);
  const verb = words.find((word) => KUBECTL_COMMANDS.includes(word)) ?? '';
  if (verb === 'rollout' && words.some((word) => ['status', 'history'].includes(word))) return false;
  return (
    SEVERAL_STEPS.includes(verb) ||
    (ONCE_PER_OBJECT.includes(verb) && words.some((word) => MANY_OBJECTS.test(word)))
  );
}

function isPlugin([first = '']: string[]): boolean {
  return !first.startsWith('-') && !KUBECTL_COMMANDS.includes(first);
}

/** Those after `--` are for a program in a container. */
function ownWords(args: string[]): string[] {
  return args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
}

function refuseOtherTarget(program: Program, args: string[], { kubeconfig, context }: KubeTarget): void {
  const allowed = new Map<string, string | undefined>([
    ['--kubeconfig', kubeconfig],
    [CONTEXT_FLAG[program], context],
    ...SERVER_FLAGS[program].map((flag): [string, undefined] => [flag, undefined]),
  ]);
  const words = ownWords(args);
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
