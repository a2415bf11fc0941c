// The code for each kind of step. Longer ones have a file of their own.
import { waitForPods } from '../addons/health/pods.js';
import { throughOutage } from '../addons/install/patience.js';
import { settle } from '../addons/install/settle.js';
import { waitingOn } from '../events.js';
import { mergeCredentials } from '../kube/credentials.js';
import { connect, inside, serverOf, shareCredentials } from '../model/connect.js';
import { deadlineMs, refOf } from '../model/session.js';
import { waitOutOperations } from '../observe/idle.js';
import type { Step, StepOf } from '../plan/step.js';
import { ahead } from '../process/wait.js';
import { bindAdmin } from './binding.js';
import { changeGke } from './gke.js';
import { addMachine, deleteMachine } from './machines.js';
import { waitForNodes } from './nodes.js';
import { readBack } from './read-back.js';
import type { Turn } from './runner.js';
import { writeToken } from './token.js';

type Runner<S> = (turn: Turn, step: S) => Promise<unknown>;

const RUNNERS: { [K in Step['kind']]: Runner<StepOf<K>> } = {
  gke: changeGke,
  binding: bindAdmin,
  token: writeToken,
  'delete-machine': deleteMachine,
  'add-machine': addMachine,
  read: readBack,
  nodes: waitForNodes,
  kubectl: ({ session, report }, { place, command, input, minutes }) => {
    const options = {
      signal: session.signal,
      input,
      retry: true,
      timeoutMs: minutes && deadlineMs(session, minutes),
    };
    return report(() => inside(session, place).kube.kubectl(command.slice(1), options));
  },
  install: ({ session, findings, until }, { place, workload, entry, nodesUp }) => {
    const gates = { nodesReady: ahead(until(nodesUp)), turn: Promise.resolve() };
    const context = inside(session, findings.cluster ?? place);
    return waitingOn(session.emit, 'addons', () => settle(context, workload, entry, gates));
  },
  chore: ({ session, findings, report }, { place, chore }) => {
    const context = inside(session, findings.cluster ?? place);
    return report(() => throughOutage(context, 'change kube-system', () => chore.run(context)));
  },
  pause: ({ session, until }, step) =>
    inside(session, step.place).kube.pause(step.reason, () => until(step.until), { settle: false }),
  idle: ({ session }, { place }) => waitOutOperations(session, place),
  stable: ({ session }, { place }) => inside(session, place).kube.waitUntilStable({ signal: session.signal }),
  pods: ({ session, findings }, { place }) =>
    waitingOn(session.emit, 'nodes', () => waitForPods(inside(session, findings.cluster ?? place))),
  share: async ({ session, findings: { cluster } }, { access }) =>
    cluster && serverOf(cluster, access.endpoint) && shareCredentials(session, cluster, access),
  connect: ({ session }, { cluster }) => connect(session, cluster),
  merge: ({ session }, { place, path }) => mergeCredentials(session.site, refOf(session, place), path),
};

export function runStep(turn: Turn, step: Step): Promise<unknown> {
  return (RUNNERS[step.kind] as Runner<Step>)(turn, step);
}
