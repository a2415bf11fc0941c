import { appendFileSync, writeFileSync } from 'node:fs';

export function startReport(file, where) {
  const day = new Date().toISOString().slice(0, 10);
  const head = `# Assumptions about GKE\n\nChecked on ${where}, ${day}.\n\n| Assumption | Result | Seen |\n|---|---|---|\n`;
  writeFileSync(file, head);
}

/** Adds a row. `check` gives whether the assumption holds and what it saw. No result fails the suite. */
export async function assume(assumption, check) {
  const [holds, seen] = await check().catch((error) => [undefined, error.stderr || error.message]);
  const result = { true: 'holds', false: '**does not hold**', undefined: 'not checked' }[holds];
  const cell = seen.replace(/[\s|]+/g, ' ').slice(0, 400);
  appendFileSync(process.env.GKE_SUITE_REPORT, `| ${assumption} | ${result} | ${cell} |\n`);
}
