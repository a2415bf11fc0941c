import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Command, Option } from 'commander';
import { GketestError, messageOf } from '../../errors.js';
import { packageFile } from '../../package-files.js';
import { shellWord } from '../../process/quote.js';
import { defineCommand } from '../define-command.js';
import { type Flags, jsonOption, locationOf, placeOptions } from '../options.js';

const SCHEMA = 'gketest.schema.json';
const DEFAULT_FILE = 'gketest.yaml';

export function register(program: Command): void {
  defineCommand(program, {
    usage: 'init [file]',
    summary: 'write a starter config',
    description: `Write a short commented config (default: ./${DEFAULT_FILE}) that points editors to its JSON Schema.`,
    examples: ['gketest init', 'gketest init e2e.yaml --project my-project --location us-east1-b'],
    options: [...placeOptions(), new Option('--force', 'overwrite the file if it exists'), jsonOption()],
    action: async (session, file = DEFAULT_FILE) => {
      const { force } = session.flags;
      if (/\.json$/i.test(file)) {
        throw new GketestError(
          'bad-input',
          `The starter config is YAML, for its comments, so it cannot be ${file}.`,
          {
            hint: 'Name a file that ends in .yaml.',
          },
        );
      }
      const folder = dirname(file);
      // The path must also hold on a colleague's machine, which a global or npx install does not.
      const installed = `node_modules/gketest/config/${SCHEMA}`;
      const schema = existsSync(join(folder, installed)) ? installed : SCHEMA;
      const text = (await starterConfig(session.flags)).replace(SCHEMA, schema);
      if (!create(file, text, force)) {
        throw new GketestError('refused', `${file} already exists.`, {
          hint: 'Name another file, or add --force to overwrite it.',
        });
      }
      const schemaFile = join(folder, schema);
      const copied = schema === SCHEMA && create(schemaFile, shipped(SCHEMA), force);
      const flag = file === DEFAULT_FILE ? '' : ` -f ${shellWord(file)}`;
      session.result(
        { file, schema: schemaFile },
        `Wrote ${file}${copied ? `, and ${schemaFile} for your editor` : ''}.\nTry it offline: gketest deploy${flag} --sandbox`,
      );
    },
  });
}

function shipped(name: string): string {
  return readFileSync(packageFile('config', name), 'utf8');
}

async function starterConfig(flags: Flags): Promise<string> {
  const { checkLocation, checkProject } = await import('../../config/names.js');
  let text = shipped('starter.yaml');
  for (const [key, value, check] of [
    ['project', flags.project, checkProject],
    ['location', locationOf(flags), checkLocation],
  ] as const) {
    if (value === undefined) continue;
    check(value);
    text = text.replace(new RegExp(`^# ${key}: .*`, 'm'), `${key}: ${value}`);
  }
  return text;
}

/** False if the file exists and may not be overwritten. */
function create(file: string, text: string, overwrite: boolean | undefined): boolean {
  try {
    writeFileSync(file, text, { flag: overwrite ? 'w' : 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw new GketestError('bad-input', `Cannot write ${file}: ${messageOf(error)}.`, {
      hint: 'Name a file in a folder that exists and that you may write to.',
    });
  }
}
