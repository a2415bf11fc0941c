// The code for each kind of step. Longer ones have a file of their own.

import { waitForPods } from '../addons/health/pods.js';
import { install } from '../addons/install/install.js';
import { throughOutage } from '../addons/install/patience.js';
import { waitingOn } from '../events.js';
import { mergeCredentials } from '../kube/credentials.js';
import { connect, inside, serverOf, shareCredentials } from '../model/connect.js';
import { deadlineMs, refOf } from '../model/session.js';
import { waitOutOperations } from '../observe/idle.js';
import type { Step, StepOf } from '../plan/step.js';
import { ahead } from '../process/wait.js';
import { bindAdmin } from './binding.js';
import { changeCompute } from './compute.js';
import { applyRule, learnParties } from './firewall.js';
import { changeGke } from './gke.js';
import { addMachine, deleteMachine } from './machines.js';
import { waitForNodes } from './nodes.js';
import { readBack } from './read-back.js';
import { waitForRelease } from './release.js';
import type { Turn } from './runner.js';
import { confirmHandover, moveClaim } from './stock.js';
import { writeToken } from './token.js';

type Runner<S> = (turn: Turn, step: S) => Promise<unknown>;

const RUNNERS: { [K in Step['kind']]: Runner<StepOf<K>> } = {
  gke: changeGke,
  compute: changeCompute,
  parties: learnParties,
  rule: applyRule,
  release: waitForRelease,
  binding: bindAdmin,
  token: writeToken,
  'delete-machine': deleteMachine,
  'add-machine': addMachine,
  read: readBack,
  claim: moveClaim,
  handover: confirmHandover,
  nodes: waitForNodes,
  kubectl: ({ session, report }, { place, command, input, minutes, patient }) => {
    const options = {
      signal: session.signal,
      input,
      retry: true,
      timeoutMs: minutes && deadlineMs(session, minutes),
    };
    const context = inside(session, place);
    const call = (): Promise<string> => context.kube.kubectl(command.slice(1), options);
    return report(() => (patient ? throughOutage(context, 'change kube-system', call) : call()));
  },
  install: ({ session, findings, until, report }, step) => {
    const context = inside(session, findings.cluster ?? step.place);
    const around = { nodesReady: ahead(until(step.nodesUp)), report };
    return waitingOn(session.emit, 'addons', () => install(context, step, around));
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
