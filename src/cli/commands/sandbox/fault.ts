import { GketestError } from '../../../errors.js';
import { gketestHome } from '../../../process/home.js';
import { control } from '../../../sandbox/daemon/control.js';
import { findDaemon } from '../../../sandbox/daemon/record.js';
import type { ArmedFault } from '../../../sandbox/faults/armed.js';
import { FAULT_KINDS } from '../../../sandbox/faults/catalog.js';
import { prose } from '../../output/wrap.js';
import type { CliSession } from '../../session.js';
import { connect } from './actions.js';
import { faultTable } from './fault-table.js';
import type { FaultFlags } from './options.js';

const KINDS = `Kinds: ${FAULT_KINDS.join(', ')}.`;

export async function fault(session: CliSession<FaultFlags>, kind: string | undefined): Promise<void> {
  const { location, cluster, pool, request, times, skip, seconds, message, clear } = session.flags;
  const details = { location, cluster, pool, request, times, skip, seconds, message };
  if (
    kind ? !FAULT_KINDS.some((known) => known === kind) : Object.values(details).some((v) => v !== undefined)
  ) {
    const problem = kind ? `There is no fault called ${kind}.` : 'No kind of fault is named.';
    throw new GketestError('bad-input', problem, { hint: KINDS });
  }
  const daemon = kind ? (await connect(session)).daemon : findDaemon(gketestHome(session.env));
  let faults: ArmedFault[] = [];
  if (daemon) faults = await control(daemon, clear ? 'DELETE' : 'GET', 'faults');
  if (daemon && kind) faults = await control(daemon, 'POST', 'faults', { kind, ...details });

  const none = kind ? `${kind} has struck.` : 'No fault is armed.';
  const armed = faults.length > 0 ? faultTable(faults) : none;
  session.result({ faults, kinds: FAULT_KINDS }, kind || clear ? armed : `${armed}\n\n${prose(KINDS)}`);
}
