import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import PQueue from 'p-queue';
import { messageOf } from '../../src/errors.js';
import { gcOverMany, runsAtOnce } from './crowds.js';
import { liveThrough, type Report } from './life-cycle.js';

const USAGE = `npm run soak -- [--seeds N] [--from N] [--seed N]... [--crowds | --no-crowds] [--jobs N]
With no option: seeds 1 to 100, then 10 runs at once and gc over 200 clusters.`;

function whole(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new Error(`${text} is not a whole number.`);
}

function readArguments(args: string[]): { seeds: number[]; crowds: boolean; jobs: number; verbose: boolean } {
  const { values } = parseArgs({
    args,
    options: {
      seeds: { type: 'string' },
      from: { type: 'string', default: '1' },
      seed: { type: 'string', multiple: true },
      crowds: { type: 'boolean' },
      'no-crowds': { type: 'boolean' },
      // A seed spends much of its time waiting, in operations and in gcloud's retries.
      jobs: { type: 'string', default: String(Math.min(availableParallelism() * 2, 8)) },
    },
  });
  const range = Array.from(
    { length: whole(values.seeds ?? '100') },
    (_, index) => whole(values.from) + index,
  );
  return {
    seeds: values.seed?.map(whole) ?? range,
    crowds: !values['no-crowds'] && (values.crowds ?? !(values.seed || values.seeds)),
    jobs: Math.max(1, whole(values.jobs)),
    verbose: values.seed !== undefined,
  };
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
  const started = Date.now();
  const failed: string[] = [];
  const check = async (title: string, replay: string, work: () => Promise<Report>): Promise<void> => {
    const { summary, violations, transcript } = await work().catch(
      (error: unknown): Report => ({ summary: 'broke off', violations: [messageOf(error)], transcript: [] }),
    );
    console.log(`${violations.length > 0 ? 'FAIL' : 'ok  '} ${title}: ${summary}`);
    if (violations.length > 0 || options.verbose)
      console.log(transcript.join('\n').replace(/^/gm, '     | '));
    for (const violation of violations) console.log(`     ${violation}`);
    if (violations.length > 0) failed.push(`${title}: npm run soak -- ${replay}`);
  };
  const queue = new PQueue({ concurrency: options.jobs });
  await queue.addAll(
    options.seeds.map((seed) => () => check(`seed ${seed}`, `--seed ${seed}`, () => liveThrough(seed))),
  );
  if (options.crowds) {
    await check('10 runs at once', '--seeds 0 --crowds', () => runsAtOnce(10));
    await check('gc over 200 clusters', '--seeds 0 --crowds', () => gcOverMany(200));
  }
  const minutes = ((Date.now() - started) / 60_000).toFixed(1);
  const what = `${options.seeds.length} seeds${options.crowds ? ' and both crowds' : ''}`;
  console.log([`\n${what} in ${minutes} minutes: ${failed.length} failed.`, ...failed].join('\n'));
  return failed.length > 0 ? 1 : 0;
}
