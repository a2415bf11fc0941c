import { GketestError } from '../errors.js';
import { isLabelKey, isLabelValue, LABEL_RULE } from './kubernetes-label.js';

const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'] as const;

export interface Taint {
  key: string;
  value: string;
  effect: (typeof EFFECTS)[number];
}

/** Reads `key=value:Effect` or `key:Effect`. The effect may also be spelt as GKE's API does: NO_SCHEDULE. */
export function parseTaint(text: string): Taint {
  const refuse = (cause: string, hint: string): GketestError =>
    new GketestError('bad-input', `${JSON.stringify(text)} ${cause}.`, { hint });
  const [pair = '', ...rest] = text.split(':').map((part) => part.trim());
  const [key = '', ...values] = pair.split('=').map((part) => part.trim());
  const value = values.join('=');
  const written = rest.join(':').replace(/[-_]/g, '').toLowerCase();
  if (written === '') throw refuse('has no effect', `Write ${pair}:NoSchedule.`);
  const effect = EFFECTS.find((name) => name.toLowerCase() === written);
  if (!effect) throw refuse('has an unknown effect', 'End it in NoSchedule, PreferNoSchedule or NoExecute.');
  if (!isLabelKey(key)) throw refuse('has a key that Kubernetes refuses', LABEL_RULE);
  if (!isLabelValue(value)) throw refuse('has a value that Kubernetes refuses', LABEL_RULE);
  return { key, value, effect };
}
