import { expect, test } from 'vitest';
import { type Pod, troubledPods } from '../../src/addons/health/pod-state.js';

function pod(name: string, phase: string, kind?: string): Pod {
  const ownerReferences = kind ? [{ kind, name: 'owner', uid: kind }] : [];
  return { metadata: { name, ownerReferences }, spec: {}, status: { phase } };
}

test("a Deployment is judged by an evicted pod's successor, not by what is left of that pod", () => {
  const pods = [
    pod('evicted', 'Failed', 'ReplicaSet'),
    pod('successor', 'Pending', 'ReplicaSet'),
    pod('bare', 'Failed'),
    pod('try', 'Failed', 'Job'),
  ];
  expect(troubledPods(pods).map(({ metadata }) => metadata.name)).toEqual(['successor', 'bare', 'try']);
});
