import * as z from 'zod';
import { refuse } from '../faults.js';
import { duration } from './common.js';
import { argument, boolean, formed, list, section } from './shapes.js';

/** Helm's limit on a release's name. */
const NAME = /^[a-z0-9]([-a-z0-9]{0,51}[a-z0-9])?$/;

export const addon = section({
  manifest: argument.describe('A file, a folder, a kustomization or an https:// URL to apply.'),
  chart: argument.describe("A chart's name in `repo`, an oci:// reference, or a local path."),
  repo: formed(/^(https?|oci):\/\/[!-~]+$/, 'the URL of a chart repository', 'https://charts.example.com'),
  version: formed(/^[\w^~<>=*][\w.+^~<>=*|, !-]*$/, 'a chart version', '1.2.3', {
    type: ['string', 'number'],
  }),
  values: z.record(z.string(), z.unknown()).describe('Helm values.'),
  valuesFiles: list(argument).describe('Files of Helm values. Later ones win, and `values` wins over all.'),
  kubectl: z.array(argument).describe("kubectl's arguments, one in each item."),
  namespace: formed(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/, 'a namespace', 'my-operator'),
  after: list(argument).describe('The add-ons that must be ready first.'),
  wait: boolean.describe('false applies it, and does not wait until it is ready.'),
  timeout: duration.describe('How long to wait for it.'),
});

export type AddonDraft = z.output<typeof addon>;

export function checkAddonName(name: string): void {
  if (NAME.test(name)) return;
  refuse(
    `${JSON.stringify(name)} is not an add-on name.`,
    'Use up to 53 lower-case letters, digits and dashes.',
  );
}
