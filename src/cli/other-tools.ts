// What people type out of habit from kind, eksctl and gcloud, and what gketest has for it.
import type { Command } from 'commander';
import { keyForFlag } from '../config/checks/flags.js';

const CREATE = 'create|up|start|new|launch|provision';
const DELETE = 'delete|down|rm|remove|teardown';
const POOL = 'node-?(?:group|pool)s?|pools?';

/** Tried in order on a command's first words. Pools come first: to delete one is not to delete the cluster. */
const COMMANDS: [words: string[], command: string, example: string][] = [
  [[CREATE, POOL], 'deploy', 'Add the pool to the config, then: gketest deploy NAME'],
  [[DELETE, POOL], 'deploy --prune', 'Take the pool out of the config, then: gketest deploy NAME --prune'],
  [['scale|resize|autoscale'], 'resize', 'gketest resize NAME --pool POOL --nodes 3'],
  [['upgrade'], 'upgrade', 'gketest upgrade NAME --to VERSION'],
  [[CREATE], 'deploy', 'gketest deploy NAME'],
  [['create-auto'], 'deploy', 'gketest deploy NAME --set autopilot=true'],
  [[DELETE], 'destroy', 'gketest destroy NAME'],
  [['apply|update'], 'deploy', 'gketest deploy NAME -f cluster.yaml'],
  [['(?:write-)?kubeconfig|(?:get-)?credentials'], 'kubeconfig', 'gketest kubeconfig NAME'],
  [['logs?|dump'], 'logs', 'gketest logs NAME --out FOLDER'],
  [['get-server-config'], 'versions', 'gketest versions'],
  [['get', 'nodes?|pods?'], 'kubectl', 'gketest kubectl NAME -- get nodes'],
  [[`describe|info|show|${POOL}`], 'status', 'gketest status NAME'],
  [['get|ls|list|clusters'], 'list', 'gketest list'],
  [['prune|clean|cleanup'], 'gc', 'gketest gc --dry-run'],
];

/** Each habit's flags, and gketest's. Of those, the first that the command has is offered. */
const OPTIONS: Record<string, string> = {
  '--config --config-file --filename -c': '--file',
  '--num-nodes --node-count --size --replicas --workers -N': '--nodes',
  '--min-nodes --nodes-min': '--min',
  '--max-nodes --nodes-max': '--max',
  '--total-min-nodes': '--total-min',
  '--total-max-nodes': '--total-max',
  '--no-enable-autoscaling': '--no-autoscaling',
  '--node-type --instance-types -m -t': '--machine-type',
  '--node-pool --nodepool --nodegroup --nodegroup-name': '--pool',
  '--version --cluster-version --kubernetes-version --k8s-version --image': '--cluster-version --to',
  '--master': '--control-plane-only',
  '--zones -z -r': '--location',
  '--async': '--no-wait',
  '--retain --keep': '--keep-on-failure',
  '--format --output -o': '--out --json',
  '--verbosity --debug': '--verbose',
};

/** What to type for a command that gketest does not have. */
export function commandAdvice(args: string[]): string | undefined {
  if (args[0] === 'version') return 'Did you mean --version? For the versions of GKE: gketest versions';
  const firstOption = args.findIndex((word) => word.startsWith('-'));
  // After gcloud's groups, two words say what is meant. What follows is a name.
  const words = args
    .slice(0, firstOption < 0 ? undefined : firstOption)
    .filter((word) => !/^(beta|container|utils)$/.test(word))
    .slice(0, 2);
  const has = (pattern: string): boolean => words.some((word) => new RegExp(`^(?:${pattern})$`).test(word));
  const [, command, example] = COMMANDS.find(([patterns]) => patterns.every(has)) ?? [];
  return command && `Did you mean ${command}? ${example?.replace(/^gketest/, 'For example: $&')}`;
}

/** What to type for an option that this command does not have. `name` is the command as it is typed. */
export function optionAdvice(flag: string, command: Command, name: string): string | undefined {
  const has = (wanted: string): boolean => command.options.some(({ long }) => long === wanted);
  const ours = Object.entries(OPTIONS).find(([theirs]) => theirs.split(' ').includes(flag))?.[1];
  const option = ours?.split(' ').find(has);
  if (option) return `Did you mean ${option === '--file' ? '-f (--file)' : option}?`;
  if (/^--(name|cluster|cluster-name)$/.test(flag) && command.registeredArguments[0]?.name() === 'name') {
    const pool = flag === '--name' && has('--pool') ? ' --pool POOL' : '';
    return `The cluster's name is an argument: ${name} NAME${pool}`;
  }
  if (flag === '--wait' && has('--timeout')) return 'It waits anyway. --timeout says for how long.';
  if (/^(-y|--yes|--approve)$/.test(flag)) return 'Leave it out: gketest asks no questions.';
  const key = has('--set') && keyForFlag(flag.replace(/^--nodes-(min|max)$/, '--$1-nodes'));
  return key ? `It is the key ${key}: put it in the config, or give it with --set.` : undefined;
}
