import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import PQueue from 'p-queue';
import { messageOf } from '../../src/errors.js';
import { shellLine } from '../../src/process/quote.js';
import { preloadGcloud } from '../support/preloaded/gcloud.js';
import { gcOverMany, runsAtOnce } from './crowds.js';
import { playSeed, type Report, SCENARIOS, scenarioOf } from './seed.js';

const USAGE = `npm run soak -- [--seeds N] [--from N] [--scenario NAME]... [--seed N]...
                [--crowds | --no-crowds] [--jobs N] [--bin PATH] [--brief] [--preload]
With no option: seeds 1 to 100, then 10 runs at once and gc over 200 clusters.
Scenarios: ${Object.keys(SCENARIOS).join(', ')}`;

function whole(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new Error(`${text} is not a whole number.`);
}

function readArguments(args: string[]) {
  const { values } = parseArgs({
    args,
    options: {
      seeds: { type: 'string' },
      from: { type: 'string', default: '1' },
      scenario: { type: 'string', multiple: true },
      seed: { type: 'string', multiple: true },
      crowds: { type: 'boolean' },
      'no-crowds': { type: 'boolean' },
      // A seed spends much of its time waiting, in operations and in retries.
      jobs: { type: 'string', default: String(Math.min(availableParallelism() * 3, 12)) },
      bin: { type: 'string' },
      brief: { type: 'boolean' },
      preload: { type: 'boolean' },
    },
  });
  const { scenario: wanted, bin } = values;
  const unknown = wanted?.find((name) => !Object.hasOwn(SCENARIOS, name));
  if (unknown !== undefined) throw new Error(`${unknown} is not a scenario.`);
  const range: number[] = [];
  for (let seed = whole(values.from); range.length < whole(values.seeds ?? '100'); seed++) {
    if (wanted?.includes(scenarioOf(seed)) ?? true) range.push(seed);
  }
  return {
    seeds: values.seed?.map(whole) ?? range,
    crowds: !values['no-crowds'] && (values.crowds ?? !(values.seed || values.seeds || wanted || bin)),
    jobs: Math.max(1, whole(values.jobs)),
    preload: values.preload,
    bin: bin && resolve(bin),
    shows: (failed: boolean): boolean => !values.brief && (failed || values.seed !== undefined),
  };
}

function tally(title: string, names: string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of names.toSorted()) counts.set(name, (counts.get(name) ?? 0) + 1);
  const entries = [...counts].map(([name, count]) => `${name} ${count}`);
  return entries.length > 0 ? [`${title}: ${entries.join(', ')}`] : [];
}

/** Resolves with the exit code. */
export async function soak(args: string[]): Promise<number> {
  let options: ReturnType<typeof readArguments>;
  try {
    options = readArguments(args);
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 2;
  }
  const { seeds, bin } = options;
  const started = Date.now();
  const failed: string[] = [];
  const reports: Report[] = [];
  // A sandbox is a daemon, which would outlive a soak that ended at once.
  let isStopping = false;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      console.error('Stopping once the seeds under way are over.');
      isStopping = true;
    });
  }
  const check = async (title: string, replay: string, work: () => Promise<Report>): Promise<void> => {
    if (isStopping) return;
    const begun = Date.now();
    const report = await work().catch(
      (error: unknown): Report => ({
        summary: '',
        violations: [`crash: ${messageOf(error)}`],
        transcript: [],
      }),
    );
    reports.push(report);
    const { summary, violations, transcript } = report;
    const hasFailed = violations.length > 0;
    const seconds = Math.round((Date.now() - begun) / 1000);
    console.log(`${hasFailed ? 'FAIL' : 'ok  '} ${title} (${seconds}s): ${summary}`);
    if (options.shows(hasFailed)) console.log(transcript.join('\n').replace(/^/gm, '     | '));
    for (const violation of violations) console.log(`     ${violation}`);
    if (hasFailed) failed.push(`${title}: npm run soak -- ${replay}`);
  };
  const unload = options.preload ? await preloadGcloud() : undefined;
  const build = bin ? ` ${shellLine(['--bin', bin])}` : '';
  await new PQueue({ concurrency: options.jobs }).addAll(
    seeds.map(
      (seed) => () =>
        check(`seed ${seed}, ${scenarioOf(seed)}`, `--seed ${seed}${build}`, () => playSeed(seed, bin)),
    ),
  );
  await unload?.();
  if (isStopping) return 130;
  const drawn = (wanted: string): string[] =>
    reports
      .flatMap((report) => report.drawn?.filter(({ kind }) => kind === wanted) ?? [])
      .map(({ name }) => name);
  const faults = drawn('fault').map((name) => name.split(' on '));
  const tallies = [
    ...tally('Scenarios', seeds.map(scenarioOf)),
    ...tally('Traits', drawn('trait')),
    ...tally(
      'Faults',
      faults.flatMap((parts) => parts.slice(0, 1)),
    ),
    ...tally(
      'Faults by request',
      faults.flatMap((parts) => parts.slice(1)),
    ),
    ...tally('Kills', drawn('kill')),
    ...tally(
      'Seeds that broke each rule',
      reports.flatMap(({ violations }) => [...new Set(violations.map((text) => text.replace(/:.*/s, '')))]),
    ),
  ];
  if (options.crowds) {
    await check('10 runs at once', '--seeds 0 --crowds', () => runsAtOnce(10));
    await check('gc over 200 clusters', '--seeds 0 --crowds', () => gcOverMany(200));
  }
  const minutes = ((Date.now() - started) / 60_000).toFixed(1);
  const what = `${seeds.length} seeds${options.crowds ? ' and both crowds' : ''}`;
  const verdict = [`${what} in ${minutes} minutes: ${failed.length} failed.`, ...failed].join('\n');
  console.log(`\n${[...tallies, verdict].join('\n\n')}`);
  return failed.length > 0 ? 1 : 0;
}
