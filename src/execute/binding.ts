import { BINDING, bindingWrite } from '../kube/admin-binding.js';
import { KubeError } from '../kube/kube-error.js';
import { inside } from '../model/connect.js';
import { deadlineMs } from '../model/session.js';
import type { StepOf } from '../plan/step.js';
import { poll } from '../process/wait.js';
import type { Turn } from './runner.js';

const MAY_NOT_BIND = `The account may not create role bindings, so it was not added to ${BINDING}. That takes roles/container.admin.`;

/** Each try reads the binding again, since other accounts write to it too. */
export async function bindAdmin({ session, report }: Turn, { place }: StepOf<'binding'>): Promise<void> {
  const { kube } = inside(session, place);
  const attempt = async (signal: AbortSignal): Promise<string | undefined> => {
    try {
      const write = await bindingWrite(kube, session.account, signal);
      if (write) await kube.kubectl(write.args, { signal, input: write.input });
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      if (['exists', 'conflict'].includes(error.kind)) return 'somebody else changed the binding';
      if (['unreachable', 'transient'].includes(error.kind))
        return `the Kubernetes API does not answer: ${error.reason}`;
      if (error.kind !== 'forbidden') throw error;
      session.emit({ type: 'warning', message: MAY_NOT_BIND });
    }
    return undefined;
  };
  await report((progress) =>
    poll({ what: BINDING, timeoutMs: deadlineMs(session, 20), signal: session.signal, progress }, attempt),
  );
}
