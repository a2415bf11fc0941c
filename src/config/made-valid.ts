import type { Emit } from '../events.js';
import { clusterName, labelValue } from './names.js';

/** Changes a name and label values that GKE would refuse, and says so in one note. */
export function madeValid<T extends { name?: string; labels?: Record<string, string> }>(
  given: T,
  emit?: Emit,
): T {
  const changes: string[] = [];
  const use = (what: string, original: string, valid: string): string => {
    if (valid !== original) changes.push(`${what} ${JSON.stringify(original)} becomes ${valid}`);
    return valid;
  };
  const valid = { ...given };
  if (given.name !== undefined) valid.name = use('the name', given.name, clusterName(given.name));
  if (given.labels) {
    valid.labels = Object.fromEntries(
      Object.entries(given.labels).map(([key, value]) => [
        key,
        use(`label ${key}`, value, labelValue(value)),
      ]),
    );
  }
  if (changes.length > 0) emit?.({ type: 'note', message: `To be valid on GKE, ${changes.join('; ')}.` });
  return valid;
}
