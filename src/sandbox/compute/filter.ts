import { unimplemented } from '../server/api-error.js';
import type { Resource } from './model.js';

const TERM = /\s*\(?([\w.-]+) (eq|ne) ("(?:[^"\\]|\\.)*"|[^\s()]+)\)?/gy;

function fieldOf(item: Resource, path: string): string {
  const value = path
    .split('.')
    .reduce<unknown>((parent, key) => (parent as Resource | undefined)?.[key], item);
  return String(value ?? '');
}

/** Compute Engine's `FIELD eq REGEX` filters, the form that gcloud sends. All terms must hold. */
export function applyFilter(items: Resource[], filter = ''): Resource[] {
  const terms = [...filter.matchAll(TERM)];
  if (terms.map(([text]) => text).join('') !== filter) throw unimplemented(`the filter ${filter}`);
  const tests = terms.map(([, field = '', operator, operand = '']) => {
    const pattern = new RegExp(`^(?:${operand.replace(/^"(.*)"$/, '$1')})$`);
    return (item: Resource) => pattern.test(fieldOf(item, field)) === (operator === 'eq');
  });
  return items.filter((item) => tests.every((test) => test(item)));
}
