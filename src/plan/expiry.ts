// The steps that follow from a cluster's expiry: its labels, and the hold on its versions.
import { DEFAULTS } from '../config/defaults.js';
import { parseDuration } from '../config/duration.js';
import { pairs } from '../config/settings/setting.js';
import type { Cluster } from '../gcloud/replies.js';
import { type Expiry, expiryAfter, expiryAt, expiryOf, LABEL } from '../model/labels.js';
import { clusterUpdateStep } from './cluster/steps.js';
import type { GkeStep, PlanContext, Step } from './step.js';

const HOLD_PREFIX = 'gketest-hold-';
/** GKE allows 30 days; the hour covers the time until the request arrives. */
const LONGEST_HOLD_SECONDS = 30 * 86_400 - 3600;

/** The expiry after a deploy. Unless asked, it is renewed only once under half the `ttl` is left, so most deploys write nothing. */
export function renewedExpiry(
  cluster: Cluster,
  ttl: string | undefined,
  now: number,
  renew = false,
): Expiry | undefined {
  const live = expiryOf(cluster);
  if (live === undefined) return live;
  if (renew) return expiryAfter(ttl ?? DEFAULTS.ttl, now);
  if (live === 'never' || ttl === 'never') return ttl ? expiryAfter(ttl, now) : live;
  const ttlMs = parseDuration(ttl ?? DEFAULTS.ttl);
  // Without a `ttl`, a cluster that was given a shorter life than the default is renewed by that much.
  const grantedMs = live * 1000 - Date.parse(cluster.createTime ?? '');
  const lifeMs = !ttl && grantedMs > 0 ? Math.min(grantedMs, ttlMs) : ttlMs;
  return live * 1000 - now < lifeMs / 2 ? expiryAt(now + lifeMs) : live;
}

/** Sets labels, and removes those given as undefined. */
export function labelSteps(
  context: PlanContext,
  cluster: Cluster,
  labels: Record<string, string | undefined>,
): Step[] {
  const live = cluster.resourceLabels;
  const changed = Object.entries(labels).filter(([key, value]) => live[key] !== value);
  if (changed.length === 0) return [];
  // Despite its name, --update-labels replaces every label.
  const flag = `--update-labels=${pairs({ ...live, ...labels })}`;
  const onlyExpiry = changed.length === 1 && changed[0]?.[0] === LABEL.expires;
  const description = onlyExpiry
    ? `Move the expiry of ${cluster.name}`
    : `Change the labels of ${cluster.name}`;
  const changes = changed.map(([key, to]) => ({ setting: `labels.${key}`, from: live[key], to }));
  return [{ ...clusterUpdateStep(context, 'labels', description, [flag], changes), harmless: true }];
}

export function holdsOf(cluster: Cluster | undefined): { name: string; end: number }[] {
  const exclusions = Object.entries(cluster?.maintenancePolicy?.window?.maintenanceExclusions ?? {});
  const ours = exclusions.filter(([name]) => name.startsWith(HOLD_PREFIX));
  return ours.map(([name, { endTime = '' }]) => ({ name, end: Date.parse(endTime) / 1000 }));
}

/** Keeps one maintenance exclusion until `until`, or none. gcloud cannot edit one, only add and remove. */
export function holdSteps(
  context: PlanContext,
  cluster: Cluster | undefined,
  until: Expiry | undefined,
): Step[] {
  const now = Math.floor(context.now / 1000);
  const end = Math.min(
    until === 'never' ? Number.POSITIVE_INFINITY : (until ?? 0),
    now + LONGEST_HOLD_SECONDS,
  );
  const holds = holdsOf(cluster);
  // One that was cut short by GKE's limit is renewed when half of it has passed.
  const enough = end === until ? end : now + LONGEST_HOLD_SECONDS / 2;
  if (end > now && holds.some((hold) => hold.end >= enough)) return [];
  const endTime = new Date(end * 1000).toISOString();
  const step = (id: string, description: string, flags: string[], to: boolean): GkeStep => ({
    ...clusterUpdateStep(context, id, description, flags, [{ setting: 'holdVersions', from: !to, to }]),
    harmless: true,
  });
  const add = step(
    'hold',
    `Hold versions until ${endTime}`,
    [
      `--add-maintenance-exclusion-name=${HOLD_PREFIX}${end}`,
      `--add-maintenance-exclusion-end=${endTime}`,
      '--add-maintenance-exclusion-scope=no_upgrades',
    ],
    true,
  );
  const removals = holds.map(({ name }) =>
    step(name, `Remove maintenance exclusion ${name}`, [`--remove-maintenance-exclusion=${name}`], false),
  );
  return end > now ? [add, ...removals] : removals;
}

/** The steps of `extend`. */
export function extendSteps(context: PlanContext, cluster: Cluster, expiry: Expiry): Step[] {
  const labels = labelSteps(context, cluster, {
    [LABEL.expires]: String(expiry),
    [LABEL.collecting]: undefined,
  });
  return holdsOf(cluster).length > 0 ? [...labels, ...holdSteps(context, cluster, expiry)] : labels;
}
