import { expect, test } from 'vitest';
import { planText } from '../../../src/cli/render/plan.js';

test("a plan shows each change's old and new value, its class, and a command to paste", () => {
  const text = planText({
    steps: [
      {
        description: 'Update pool db',
        command: ['gcloud', 'container', '--node-labels=a b'],
        changes: [
          { setting: 'pools.db.autoscaling', class: 'in-place', from: null, to: { min: 1, max: 3 } },
          { setting: 'pools.db.diskType', class: 'recreates-nodes', from: 'pd-balanced', to: 'pd-ssd' },
          {
            setting: 'pools.db.metadata.motd',
            class: 'new-pool',
            from: 'two\nlines',
            to: 'x'.repeat(32_000),
          },
        ],
      },
    ],
  });
  expect(text.split('\n')).toEqual([
    '1. Update pool db',
    '   pools.db.autoscaling: (not set) -> {"min":1,"max":3} (in place)',
    '   pools.db.diskType: pd-balanced -> pd-ssd (in place, but GKE recreates the nodes)',
    `   pools.db.metadata.motd: "two\\nlines" -> ${'x'.repeat(200)}… (32000 characters) (needs a new pool)`,
    "   $ gcloud container '--node-labels=a b'",
  ]);
});

test('an empty plan says so', () => {
  expect(planText({ steps: [] })).toBe('Nothing would change.');
});
