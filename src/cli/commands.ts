import type { Command } from 'commander';
import { register as check } from './commands/check.js';
import { register as completion } from './commands/completion.js';
import { register as deploy } from './commands/deploy.js';
import { register as destroy } from './commands/destroy.js';
import { register as doctor } from './commands/doctor.js';
import { register as extend } from './commands/extend.js';
import { register as gc } from './commands/gc.js';
import { register as init } from './commands/init.js';
import { register as kubeconfig } from './commands/kubeconfig.js';
import { register as kubectl } from './commands/kubectl.js';
import { register as list } from './commands/list.js';
import { register as logs } from './commands/logs.js';
import { register as node } from './commands/node.js';
import { register as resize } from './commands/resize.js';
import { register as run } from './commands/run.js';
import { register as sandbox } from './commands/sandbox.js';
import { register as status } from './commands/status.js';
import { register as stock } from './commands/stock.js';
import { register as upgrade } from './commands/upgrade.js';
import { register as validate } from './commands/validate.js';
import { register as versions } from './commands/versions.js';

/**
 * In the order of `--help`. These files load on every start, so each imports the library, zod,
 * js-yaml and execa only inside its action.
 */
export const COMMANDS: ((program: Command) => void)[] = [
  deploy,
  resize,
  upgrade,
  destroy,
  status,
  list,
  versions,
  kubeconfig,
  kubectl,
  validate,
  node,
  check,
  run,
  stock,
  gc,
  extend,
  logs,
  sandbox,
  init,
  doctor,
  completion,
];
