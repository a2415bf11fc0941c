// Carries out verdicts on disks.
import * as z from 'zod';
import { GketestError, messageOf } from '../errors.js';
import { step } from '../events.js';
import type { Place } from '../gcloud/clusters.js';
import { deleteDisksArguments, labelDiskArguments } from '../gcloud/disks.js';
import { gcloudCommand } from '../gcloud/gcloud.js';
import { isGcloudError } from '../gcloud/gcloud-error.js';
import type { Leak } from '../model/gc-report.js';
import type { Leftover, Leftovers, PlannedStep } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { shellLine } from '../process/quote.js';
import { DISK_LABEL } from './disk-labels.js';
import type { Verdict } from './verdicts.js';

export interface DiskOutcome extends Leftovers {
  leaks: Leak[];
}

const KEEP = `${DISK_LABEL.keep}=true`;

export function diskSteps(session: Session, verdicts: Verdict[], action: 'keep' | 'delete'): PlannedStep[] {
  return having(verdicts, action).map(({ disk, reason }) => ({
    description: `${action === 'keep' ? 'Keep' : 'Delete'} disk ${disk.name} in ${disk.location}: ${reason}`,
    command: action === 'keep' ? keepCommand(session, disk) : deleteCommand(session, disk),
  }));
}

/** Labels the disks that are to be kept, since nothing else will say so once their cluster is gone. */
export async function markKept(session: Session, verdicts: Verdict[]): Promise<void> {
  const mark = ({ disk }: Verdict): Promise<void> =>
    repeatable(session, labelDiskArguments(disk, KEEP)).catch((error: unknown) => {
      session.signal.throwIfAborted();
      if (isGcloudError(error, 'absent')) return;
      const remedy = shellLine(keepCommand(session, disk));
      const message = `Disk ${disk.name} is kept, but gc --disks would delete it until this succeeds: ${remedy}\n${messageOf(error)}`;
      session.emit({ type: 'warning', message });
    });
  await Promise.all(having(verdicts, 'keep').map(mark));
}

/** One disk that cannot be deleted does not stop the others. */
export async function deleteDisks(session: Session, verdicts: Verdict[]): Promise<DiskOutcome> {
  const doomed = having(verdicts, 'delete');
  const spared = verdicts.filter((verdict) => !doomed.includes(verdict)).map(leftoverOf);
  const outcome: DiskOutcome = { deleted: [], spared, leaks: [] };
  if (doomed.length === 0) return outcome;
  const locations = [...new Set(doomed.map(({ disk }) => disk.location))];
  const deleteIn = (location: string): Promise<void> =>
    deleteTogether(
      session,
      location,
      doomed.filter(({ disk }) => disk.location === location),
      outcome,
    );
  const description = `Delete ${doomed.length === 1 ? '1 disk' : `${doomed.length} disks`}`;
  await step(session.emit, description, () => Promise.all(locations.map(deleteIn)));
  return outcome;
}

/** One gcloud for all, and after a failure one for each, to learn which disk it was about. */
async function deleteTogether(
  session: Session,
  location: string,
  verdicts: Verdict[],
  outcome: DiskOutcome,
): Promise<void> {
  try {
    await repeatable(
      session,
      deleteDisksArguments(
        location,
        verdicts.map(({ disk }) => disk.name),
      ),
    );
    outcome.deleted.push(...verdicts.map(leftoverOf));
  } catch (error) {
    session.interruption.throwIfAborted();
    const [only, another] = verdicts;
    if (!only || another) {
      await Promise.all(verdicts.map((verdict) => deleteTogether(session, location, [verdict], outcome)));
    } else if (isGcloudError(error, 'absent')) {
      outcome.deleted.push(leftoverOf(only));
    } else if (isGcloudError(error, 'in-use')) {
      outcome.spared.push({ ...leftoverOf(only), reason: 'attached to a machine' });
    } else {
      outcome.leaks.push({
        message: `Disk ${only.disk.name} in ${location} could not be deleted: ${messageOf(error)}`,
        command: shellLine(deleteCommand(session, only.disk)),
      });
    }
  }
}

/** Deletes the disks whose cluster is gone. */
export function orphansCommand({ program, gcloud }: Session, more: string[] = []): string {
  return shellLine([...program, 'gc', '--disks', '--project', gcloud.scope.project, ...more]);
}

export function leakError(summary: string, leaks: Leak[]): GketestError {
  return new GketestError('leaked', [summary, ...leaks.map(({ message }) => message)].join('\n'), {
    hint: leaks.map(({ command }) => command).join('\n'),
  });
}

/** Deleting or labelling a disk twice does no harm, so both are retried as reads are. */
async function repeatable({ gcloud, signal }: Session, args: string[]): Promise<void> {
  await gcloud.read(args, z.unknown(), signal);
}

function deleteCommand({ gcloud }: Session, { name, location }: Place): string[] {
  return gcloudCommand(gcloud.scope, deleteDisksArguments(location, [name]));
}

function keepCommand({ gcloud }: Session, disk: Place): string[] {
  return gcloudCommand(gcloud.scope, labelDiskArguments(disk, KEEP));
}

function having(verdicts: Verdict[], action: Verdict['action']): Verdict[] {
  return verdicts.filter((verdict) => verdict.action === action);
}

function leftoverOf({ disk: { name, location }, reason }: Verdict): Leftover {
  return { kind: 'disk', name, location, reason };
}
