import { accessSync, appendFileSync, constants, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { GketestError, messageOf } from '../../errors.js';
import { printableJson } from '../output/printable.js';
import { junitXml } from './junit.js';
import type { RunReport } from './result.js';

export interface ReportFlags {
  junit?: string;
  result?: string;
}

const FORMATS = {
  result: (report: RunReport): string => `${printableJson(report, 2)}\n`,
  junit: junitXml,
};

/** Writes each file that it can, and returns the error for the first that it cannot. */
export function writeReports(flags: ReportFlags, report: RunReport): GketestError | undefined {
  if (flags.junit && flags.result && resolve(flags.junit) === resolve(flags.result)) {
    return new GketestError('bad-input', `--junit and --result both name ${flags.junit}.`, {
      hint: 'Give each a file of its own.',
    });
  }
  let failure: GketestError | undefined;
  for (const flag of ['result', 'junit'] as const) {
    const path = flags[flag];
    try {
      if (path) write(path, FORMATS[flag](report), report.outcome !== 'unfinished');
    } catch (cause) {
      const message = `The --${flag} file ${path} cannot be written: ${messageOf(cause)}`;
      failure ??= new GketestError('bad-input', message, { hint: 'Name a file that you may write.', cause });
    }
  }
  return failure;
}

function write(path: string, text: string, final: boolean): void {
  // These cannot be opened by name when they are sockets, as they are under a Node.js parent.
  if (path === '/dev/stdout' || path === '/dev/stderr') {
    if (final) process[path === '/dev/stdout' ? 'stdout' : 'stderr'].write(text);
    return;
  }
  const stats = statSync(path, { throwIfNoEntry: false });
  // A pipe or a terminal cannot take back an earlier report, so it gets the last one only.
  if (stats?.isFIFO() || stats?.isCharacterDevice()) {
    if (final) appendFileSync(path, text);
    else accessSync(path, constants.W_OK);
    return;
  }
  // The command may have cleared the folder since the last time.
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
