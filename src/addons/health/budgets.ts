import type { Context } from '../../kube/context.js';
import { fullName, listAll, type Metadata } from '../objects.js';

interface Budget {
  metadata: Metadata;
  status?: { disruptionsAllowed?: number; expectedPods?: number };
}

/** The disruption budgets that cover pods and allow no eviction now, as `namespace/name`. */
export async function blockingBudgets(ctx: Context): Promise<string[]> {
  const budgets = await listAll<Budget>(ctx, '/apis/policy/v1/poddisruptionbudgets');
  return budgets.filter(({ status }) => status?.expectedPods && !status.disruptionsAllowed).map(fullName);
}
