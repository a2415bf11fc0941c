// Talks to GitHub's runner, through the files and the workflow commands that it documents.
import { appendFileSync } from 'node:fs';
import type { Failure } from '../cli/output/failure.js';
import { printable } from '../cli/output/printable.js';
import { runnerRecords } from '../cli/output/step-outputs.js';

/** Written at once, so that it holds even if this process is killed next. */
function append(variable: string, text: string): void {
  const file = process.env[variable];
  if (file) appendFileSync(file, text);
  else throw new Error(`${variable} is not set, so this is not a step of a GitHub Actions job.`);
}

export function record(kind: 'ENV' | 'OUTPUT' | 'STATE', values: Record<string, string>): void {
  append(`GITHUB_${kind}`, runnerRecords(values));
}

export function addToPath(folder: string): void {
  append('GITHUB_PATH', `${folder}\n`);
}

/** A summary is a courtesy, and an old runner has none. */
export function summarise(markdown: string): void {
  if (process.env.GITHUB_STEP_SUMMARY) append('GITHUB_STEP_SUMMARY', `${markdown}\n\n`);
}

/** Indented, Markdown shows any text as it is. */
export function verbatim(text: string): string {
  return printable(text).replace(/^/gm, '    ');
}

export function printFolded(title: string, text: string): void {
  process.stdout.write(`::group::${title}\n${printable(text).trimEnd()}\n::endgroup::\n`);
}

export function reportFailure({ code, message, hint }: Failure): void {
  if (code === 'interrupted') return;
  process.stdout.write(
    `::error title=gketest::${printable(message).replace(/[%\n]/g, encodeURIComponent)}\n`,
  );
  summarise(`### gketest failed\n\n${verbatim([message, hint ?? ''].join('\n').trimEnd())}`);
}
