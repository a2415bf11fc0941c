// Every name that a user's script or program can depend on, one to a line.
import { readFileSync } from 'node:fs';
import { createProgram } from '../../src/cli/program.js';
import * as library from '../../src/index.js';
import { packageFile } from '../../src/package-files.js';

function commandNames(command, path) {
  const flags = command.options.flatMap(({ short, long }) => [short, long].filter(Boolean));
  return [
    [path, ...flags.sort()].join(' '),
    ...command.commands.flatMap((child) => commandNames(child, `${path} ${child.name()}`)),
  ];
}

function keyNames(schema, path) {
  const { properties = {}, additionalProperties, items, anyOf = [], oneOf = [], allOf = [] } = schema ?? {};
  return [
    ...Object.entries(properties).flatMap(([key, inner]) => [
      `${path}.${key}`,
      // What lies beneath these is gcloud's.
      ...(['containerd', 'systemConfig'].includes(key) ? [] : keyNames(inner, `${path}.${key}`)),
    ]),
    ...[additionalProperties, items].filter(Boolean).flatMap((inner) => keyNames(inner, `${path}.*`)),
    ...[...anyOf, ...oneOf, ...allOf].flatMap((inner) => keyNames(inner, path)),
  ];
}

function memberNames(holder, path) {
  const builtIn = ['constructor', 'length', 'prototype', 'name'];
  const names = Object.getOwnPropertyNames(holder).filter((name) => !builtIn.includes(name));
  return names.map((name) => `${path}${name}`);
}

/** A command's line also has its flags. */
export function currentNames() {
  const schema = JSON.parse(readFileSync(packageFile('config', 'gketest.schema.json'), 'utf8'));
  return [
    ...commandNames(createProgram(), 'gketest'),
    ...new Set(keyNames(schema, 'config')),
    ...Object.keys(library).map((name) => `export.${name}`),
    ...memberNames(library.GkeCluster, 'GkeCluster.'),
    ...memberNames(library.GkeCluster.prototype, 'GkeCluster#'),
    ...memberNames(library.GkeGroup, 'GkeGroup.'),
    ...memberNames(library.GkeGroup.prototype, 'GkeGroup#'),
  ];
}
