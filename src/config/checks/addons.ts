import type { Problem } from '../faults.js';
import { isChartName } from '../names.js';
import type { AddonDraft } from '../schema/addon.js';
import { likeliest, oneOf } from '../suggest.js';

type Addons = Record<string, AddonDraft>;

const KINDS = ['manifest', 'chart', 'kubectl'] as const;
const CHART_KEYS = ['repo', 'version', 'values', 'valuesFiles'] as const;
const OTHER_CLUSTER = /^(--kubeconfig|--context|--cluster|--server|-s)(=|$)/;

/** `names` also has the add-ons that were set aside for faults of their own. */
export function* addonProblems(addons: Addons, names: string[]): Iterable<Problem> {
  for (const [name, addon] of Object.entries(addons)) {
    for (const { path, message } of [...kindProblems(addon), ...unknownNames(addon, names)]) {
      yield { path: ['addons', name, ...path], message };
    }
  }
  const cycle = findCycle(addons);
  if (!cycle) return;
  const message = `makes a cycle, so none could start: ${cycle.join(' after ')}. Remove one link.`;
  yield { path: ['addons', cycle[0] ?? '', 'after'], message };
}

function* kindProblems(addon: AddonDraft): Iterable<Problem> {
  const kinds = KINDS.filter((kind) => addon[kind] !== undefined);
  if (kinds.length === 0) yield { path: [], message: `installs nothing. Give it ${oneOf(KINDS)}.` };
  if (kinds.length > 1) {
    yield {
      path: [],
      message: `has ${kinds.join(' and ')}. Make each an add-on, and order them with after.`,
    };
  }
  for (const key of kinds.length === 1 && !addon.chart ? CHART_KEYS : []) {
    if (addon[key] !== undefined) yield { path: [key], message: 'is only for a chart. Remove it.' };
  }
  if (addon.repo && addon.chart && !isChartName(addon.chart)) {
    yield {
      path: ['chart'],
      message: "must be a bare name when repo is given. Write the chart's name alone, or remove repo.",
    };
  }
  if (!addon.kubectl) return;
  const path = ['kubectl'];
  const [first] = addon.kubectl;
  if (first === undefined || first === 'kubectl' || /^\w+\s/.test(first)) {
    yield { path, message: "must list kubectl's arguments, one in each item, like [get, nodes]." };
  }
  const end = addon.kubectl.indexOf('--');
  const flag = addon.kubectl.slice(0, end < 0 ? undefined : end).find((word) => OTHER_CLUSTER.test(word));
  if (flag) yield { path, message: `${flag.split('=')[0]} would aim it at another cluster. Remove it.` };
}

function* unknownNames({ after = [] }: AddonDraft, names: string[]): Iterable<Problem> {
  for (const name of after.filter((other) => !names.includes(other))) {
    const meant = likeliest(name, names);
    const fix = meant ? `Did you mean ${meant}?` : `Name ${oneOf(names)}.`;
    yield { path: ['after'], message: `${JSON.stringify(name)} is not an add-on. ${fix}` };
  }
}

function findCycle(addons: Addons): string[] | undefined {
  const cleared = new Set<string>();
  const follow = (names: string[], trail: string[]): string[] | undefined => {
    for (const name of names) {
      if (trail.includes(name)) return [...trail.slice(trail.indexOf(name)), name];
      if (cleared.has(name)) continue;
      const cycle = follow(addons[name]?.after ?? [], [...trail, name]);
      if (cycle) return cycle;
      cleared.add(name);
    }
    return undefined;
  };
  return follow(Object.keys(addons), []);
}
