const NAME = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const PREFIX = /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\//;

export const LABEL_RULE =
  'Use up to 63 letters, digits, dashes, dots and underscores, with a letter or digit at each end.';

/** Kubernetes' rule for the keys of labels and taints: a name, perhaps after `example.com/`. */
export function isLabelKey(key: string): boolean {
  return NAME.test(key.replace(PREFIX, ''));
}

export function isLabelValue(value: string): boolean {
  return value === '' || NAME.test(value);
}
