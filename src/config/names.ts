import { createHash, randomBytes } from 'node:crypto';
import { GketestError } from '../errors.js';

const GKE_NAME = /^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$/;
const NAME_LENGTH = 40;
const SHORT_LENGTH = 30;
const LABEL_LENGTH = 63;
// Old projects carry their domain: example.com:my-project.
const PROJECT = /^([a-z0-9][-a-z0-9.]{0,100}:)?[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
const LOCATION = /^[a-z]{1,20}(-[a-z]{1,20}){1,2}\d{1,2}(-[a-z][a-z0-9]{0,9})?$/;

/** A name that GKE takes. One that had to change ends in a hash, so `PR_1` and `pr.1` stay apart. */
export function clusterName(original: string): string {
  if (GKE_NAME.test(original)) return original;
  if (original.trim() === '') {
    throw new GketestError('bad-input', 'The cluster name is empty.', {
      hint: 'If it comes from a variable, check that the variable is set.',
    });
  }
  return nameEndingIn(original, hashOf(original));
}

/** A name for a cluster that nobody named. */
export function madeUpName(owner: string): string {
  return nameEndingIn(owner.split('@')[0] ?? '', randomBytes(3).toString('hex'));
}

/** Text as a Google Cloud label value. What must be cut ends in a hash. */
export function labelValue(text: string): string {
  const safe = plainLetters(text).replace(/[^a-z0-9_-]+/g, '-');
  if (safe.length <= LABEL_LENGTH) return safe;
  const hash = hashOf(text);
  return `${safe.slice(0, LABEL_LENGTH - hash.length - 1)}-${hash}`;
}

export function checkProject(text: string): void {
  if (PROJECT.test(text)) return;
  throw refusal(text, 'a project ID', 'Give the ID, such as my-project-123, not the display name.');
}

export function checkLocation(text: string): void {
  if (LOCATION.test(text)) return;
  throw refusal(text, 'a zone or region', 'Write a zone like us-east1-b or a region like us-east1.');
}

export function checkPoolName(text: string): void {
  if (GKE_NAME.test(text)) return;
  const rule = `Use up to ${NAME_LENGTH} lower-case letters, digits and dashes, starting with a letter`;
  throw refusal(text, 'a pool name', `${rule}, such as ${stemOf(text, NAME_LENGTH) || 'workers'}.`);
}

/** For the name of a stock, a member or a firewall rule, which becomes part of other names. */
export function checkShortName(text: string): void {
  if (GKE_NAME.test(text) && text.length <= SHORT_LENGTH) return;
  const rule = `Use up to ${SHORT_LENGTH} lower-case letters, digits and dashes, starting with a letter`;
  throw refusal(text, 'a valid name', `${rule}, such as ${stemOf(text, SHORT_LENGTH) || 'e2e'}.`);
}

function refusal(text: string, what: string, hint: string): GketestError {
  return new GketestError('bad-input', `${JSON.stringify(text)} is not ${what}.`, { hint });
}

function nameEndingIn(text: string, suffix: string): string {
  return `${stemOf(text, NAME_LENGTH - suffix.length - 1) || 'gketest'}-${suffix}`;
}

function stemOf(text: string, length: number): string {
  const words = plainLetters(text).match(/[a-z0-9]+/g) ?? [];
  return words.join('-').replace(/^\d/, 'c-$&').slice(0, length).replace(/-$/, '');
}

function plainLetters(text: string): string {
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
}

// Live clusters are found by this hash, so it can never change.
function hashOf(text: string): string {
  return createHash('sha256').update(text.normalize('NFC')).digest('hex').slice(0, 8);
}

/** Whether it can be the name of a chart in a repository, unlike a path or a URL. */
export function isChartName(chart: string): boolean {
  return /^\w[\w.-]*$/.test(chart) && !/\.(tgz|tar\.gz)$/.test(chart);
}
