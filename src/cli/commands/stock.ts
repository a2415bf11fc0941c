import type { Command } from 'commander';
import type { Config } from '../../config/types.js';
import { GketestError } from '../../errors.js';
import { outsideJob } from '../../model/job-variables.js';
import type { DrainResult } from '../../model/stock-report.js';
import { type ConfigFlags, configOptions, readConfig } from '../config-options.js';
import { defineCommand, defineGroup } from '../define-command.js';
import { type DeployFlags, deployOptions } from '../deploy-options.js';
import { countOption, dryRunOption, jsonOption, locationOf, timeoutOption } from '../options.js';
import { showPlan } from '../render/plan.js';
import { stockChangeText, stocksText } from '../render/stock.js';
import type { CliSession } from '../session.js';
import { libraryOptions, readScope } from '../target.js';

const library = (): Promise<typeof import('../../library/stock.js')> => import('../../library/stock.js');

/** Neither a job's name nor its cluster's location says anything about the stock. */
async function readStockConfig({ flags, emit, env: given }: CliSession<ConfigFlags>): Promise<Config> {
  const { env, defaults } = outsideJob(given);
  return { ...defaults, ...(await readConfig({ flags, emit, env }, 'stock')) };
}

/** `emptying`: whatever remains, or may, is against the user's wish. */
async function conclude(session: CliSession, result: DrainResult, emptying: boolean): Promise<void> {
  const { failureOf } = await import('../../commands/stock.js');
  session.result(result, stockChangeText(result));
  const left = result.skipped.map(
    ({ name, location, reason }) =>
      `Cluster ${name} in ${location} is left to gc, since its claim cannot be read: ${reason}`,
  );
  const zones = result.unreachable.join(', ');
  const unseen = zones
    ? [`Clusters of stock ${result.name} may have been missed: ${zones} did not answer.`]
    : [];
  const failure = failureOf(result);
  if (failure || !emptying)
    for (const message of [...left, ...unseen]) session.emit({ type: 'warning', message });
  if (failure) throw failure;
  if (!emptying) return;
  if (left.length > 0) {
    const names = result.skipped.map(
      ({ name }) => `gketest ${session.flags.sandbox ? '--sandbox ' : ''}destroy ${name}`,
    );
    const hint = `Run it again later. Or, if no job is starting: ${names.join('; ')}`;
    throw new GketestError('leaked', [...left, ...unseen].join('\n'), { hint });
  }
  if (unseen[0]) throw new GketestError('failed', unseen[0], { hint: 'Run it again later.' });
}

async function fill(session: CliSession<DeployFlags & { size?: number }>): Promise<void> {
  const config = await readStockConfig(session);
  const { fillStock, planStockFill } = await library();
  const { size, keepOnFailure, artifacts, dryRun } = session.flags;
  const options = { ...libraryOptions(session), size, keepOnFailure, artifacts };
  if (dryRun) return showPlan(session, await planStockFill(config, options));
  const result = await fillStock(config, options);
  await conclude(session, result, result.size === 0);
}

async function list(session: CliSession<ConfigFlags>): Promise<void> {
  const config = await readStockConfig(session);
  const found = await (await library()).listStocks({ ...libraryOptions(session), config });
  if (found.unreachable.length > 0) {
    const message = `Clusters may be missing from the list: ${found.unreachable.join(', ')} did not answer.`;
    session.emit({ type: 'warning', message });
  } else if (found.stocks.length === 0) session.emit({ type: 'note', message: 'No stock was found.' });
  session.result(found, stocksText(found));
}

async function drain(session: CliSession<ConfigFlags>, given?: string): Promise<void> {
  const { flags } = session;
  // With the stock's name given, no other fault in a config stops it.
  const config: Partial<Config> =
    given && !flags.set && !flags.preset ? await readScope(session) : await readStockConfig(session);
  const name = given ?? config.stock?.name;
  if (name === undefined) {
    throw new GketestError('bad-input', 'No stock is named.', {
      hint: 'Give its name, or put `stock` in the config. gketest stock list shows the stocks.',
    });
  }
  const { drainStock, planStockDrain } = await library();
  // A config's location must not hide the clusters that an earlier one built elsewhere.
  const options = { ...libraryOptions(session, config), location: locationOf(flags) };
  if (flags.dryRun) return showPlan(session, await planStockDrain(name, options));
  await conclude(session, await drainStock(name, options), true);
}

export function register(program: Command): void {
  const stock = defineGroup(program, {
    usage: 'stock',
    summary: 'keep clusters ready, so that a job gets one in seconds',
    description:
      'Keep clusters ready. With `stock` in the config, run and deploy take one instead of creating it.',
    examples: ['gketest stock fill', 'gketest stock list', 'gketest stock drain e2e'],
  });
  defineCommand(stock, {
    usage: 'fill',
    summary: "bring the config's stock to its size",
    description:
      'Build the clusters that the stock lacks, side by side, and delete those that are surplus, too old, ' +
      'unhealthy or made from another config. It is safe to run twice at once.',
    examples: ['gketest stock fill -f cluster.yaml', 'gketest stock fill --size 6 --dry-run'],
    options: [
      countOption('--size <count>', "how many to keep ready, instead of the config's stock.size"),
      ...deployOptions(),
      dryRunOption(),
      jsonOption(),
    ],
    timings: 'line-and-json',
    action: fill,
  });
  defineCommand(stock, {
    usage: 'list',
    summary: "list the project's stocks and their clusters",
    description:
      "List the project's stocks, with each cluster's state and age, and whether it matches the config.",
    examples: ['gketest stock list', "gketest stock list --json | jq '.stocks[0].ready'"],
    options: [...configOptions(), timeoutOption(), jsonOption()],
    timings: 'line',
    action: list,
  });
  defineCommand(stock, {
    usage: 'drain [stock]',
    summary: 'delete every cluster of a stock that no job holds',
    examples: ['gketest stock drain', 'gketest stock drain e2e --project my-project --dry-run'],
    options: [...configOptions(), timeoutOption(), dryRunOption(), jsonOption()],
    timings: 'line-and-json',
    action: drain,
  });
}
