import type { Change, ChangeClass, PlannedStep, PlanReport } from '../../model/reports.js';
import { shellLine } from '../../process/quote.js';
import { prose } from '../output/wrap.js';
import type { CliSession } from '../session.js';

const CLASSES: Record<ChangeClass, string> = {
  'in-place': 'in place',
  'recreates-nodes': 'in place, but GKE recreates the nodes',
  'new-pool': 'needs a new pool',
};
// A metadata value may be 32 KB. --json has it whole.
const LONGEST_VALUE = 200;

function valueText(value: unknown): string {
  if (value === undefined || value === null) return '(not set)';
  const text = typeof value === 'string' && /^\S+$/.test(value) ? value : JSON.stringify(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}… (${text.length} characters)` : text;
}

function changeText({ setting, from, to, class: how }: Change): string {
  return `${setting}: ${valueText(from)} -> ${valueText(to)} (${CLASSES[how]})`;
}

function stepText({ description, command, changes = [] }: PlannedStep, index: number): string {
  const details = [...changes.map(changeText), ...(command.length > 0 ? [`$ ${shellLine(command)}`] : [])];
  return prose([`${index + 1}. ${description}`, ...details].join('\n   '), 3);
}

export function planText({ steps }: PlanReport): string {
  return steps.length === 0 ? 'Nothing would change.' : steps.map(stepText).join('\n');
}

export function showPlan(session: CliSession, plan: PlanReport): void {
  session.result(plan, planText(plan));
}
