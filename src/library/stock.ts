import { fillStock as fill } from '../commands/fill.js';
import { drainStock as drain, listStocks as list } from '../commands/stock.js';
import type { ConfigInput } from '../config/input.js';
import { checkShortName } from '../config/names.js';
import type { Config } from '../config/types.js';
import { GketestError } from '../errors.js';
import type { PlanReport } from '../model/reports.js';
import type { Session } from '../model/session.js';
import type { DrainResult, FillResult, StockList } from '../model/stock-report.js';
import { call, type Environment, openEnvironment, rehearse, scratch } from './environment.js';
import { openConfig } from './inputs.js';
import type { DeployOptions, Options } from './options.js';
import { givenLocations } from './site.js';

export interface FillOptions extends Options, Pick<DeployOptions, 'keepOnFailure' | 'artifacts'> {
  /** Instead of the config's `stock.size`. 0 empties the stock. */
  size?: number | undefined;
}

type Work<T> = [environment: Environment, options: object, work: (session: Session) => Promise<T>];

/** Brings the config's stock to its size. Builds and deletes that failed are in `failed`, and are not thrown. */
export async function fillStock(input: ConfigInput | Config, options: FillOptions = {}): Promise<FillResult> {
  return call(...(await filling(input, options)));
}

export async function planStockFill(
  input: ConfigInput | Config,
  options: FillOptions = {},
): Promise<PlanReport> {
  return rehearse(...(await filling(input, options)));
}

/** Deletes every cluster of a stock that no job holds. What remains is in `skipped` and `failed`. */
export async function drainStock(name: string, options: Options = {}): Promise<DrainResult> {
  return call(...(await draining(name, options)));
}

export async function planStockDrain(name: string, options: Options = {}): Promise<PlanReport> {
  return rehearse(...(await draining(name, options)));
}

/** Every stock in the project. With a config, it also says which clusters of that stock were made from it. */
export async function listStocks(
  options: Options & { config?: ConfigInput | Config | undefined } = {},
): Promise<StockList> {
  const { config, environment } = await openConfig(options.config ?? {}, options);
  return call(environment, {}, (outer) => scratch(outer, (session) => list(session, config)));
}

async function filling(input: ConfigInput | Config, options: FillOptions): Promise<Work<FillResult>> {
  const { size } = options;
  const sized = input.stock && size !== undefined ? { ...input, stock: { ...input.stock, size } } : input;
  // No job's kubeconfig must point at a cluster that another job will take.
  const { config, environment } = await openConfig(sized, { ...options, userKubeconfig: undefined });
  const { stock } = config;
  if (stock) return [environment, {}, (session) => fill(session, { ...config, stock }, options)];
  throw new GketestError('bad-input', 'The config has no stock to fill.', {
    hint: 'Add one, such as `stock: {name: e2e, size: 3}`.',
  });
}

async function draining(name: string, options: Options): Promise<Work<DrainResult>> {
  checkShortName(name);
  const locations = givenLocations(options);
  return [await openEnvironment(options), {}, (session) => drain(session, name, locations)];
}
