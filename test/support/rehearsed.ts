import { expect } from 'vitest';
import { shellLine } from '../../src/process/quote.js';
import { gketestJson, writesDuring } from './outcomes.js';

const REQUESTS: [RegExp, string][] = [
  [/clusters create/, 'createCluster'],
  [/clusters delete/, 'deleteCluster'],
  [/clusters resize/, 'resize'],
  [/clusters upgrade .*--master/, 'upgradeControlPlane'],
  [/clusters upgrade/, 'upgradePool'],
  [/clusters update .*--(update|remove)-labels/, 'setLabels'],
  [/clusters update .*maintenance/, 'setMaintenance'],
  [/node-pools create/, 'createPool'],
  [/node-pools delete/, 'deletePool'],
  [/node-pools update/, 'updatePool'],
  [/delete-instances/, 'deleteInstances'],
  [/managed resize/, 'resizeGroup'],
  [/disks add-labels/, 'labelDisk'],
  [/disks delete/, 'deleteDisk'],
  [/firewall-rules create/, 'createFirewall'],
  [/firewall-rules update/, 'updateFirewall'],
  [/firewall-rules delete/, 'deleteFirewall'],
];

/** Ids and times differ from one call to the next, and only the real call names its kubeconfig. */
export function steady(text) {
  return text
    .replace(/\b[0-9a-f]{16}\b|\b\d{10}\b|\d{4}-\d\d-\d\dT[\d:.]+Z/g, '#')
    .replace(/ --(kubeconfig|context|cache-dir)[= ]\S+/g, '');
}

/**
 * Runs a command dry and then for real, and expects the sandbox to receive what the dry run printed. With
 * `cluster`, its Kubernetes API is watched too. Gives the real result, the steps, and the kinds of request.
 */
export async function rehearsed(sandbox, args, { cluster = undefined } = {}) {
  const insideWrites = async () => {
    const requests = cluster ? await sandbox.apiRequests(cluster).catch(() => []) : [];
    return requests.filter(
      ({ verb, uri }) => !['get', 'list', 'watch'].includes(verb) && !uri.includes('selfsubject'),
    ).length;
  };
  const before = await insideWrites();
  let steps;
  expect(
    await writesDuring(sandbox, async () => ({ steps } = await gketestJson(sandbox, [...args, '--dry-run']))),
  ).toEqual([]);
  expect(await insideWrites()).toBe(before);

  let result;
  const writes = await writesDuring(sandbox, async () => {
    result = await gketestJson(sandbox, [...args, '--verbose']);
  });
  const printed = steps.map(({ command }) => shellLine(command));
  const ofGcloud = printed.filter((line) => line.startsWith('gcloud'));
  for (const line of printed.filter((each) => /^(gcloud|kubectl delete)/.test(each)))
    expect(steady(result.stderr)).toContain(steady(line));
  const received = writes.filter(({ status }) => status === 200).map(({ kind }) => kind);
  expect(received.toSorted()).toEqual(
    ofGcloud.map((line) => REQUESTS.find(([pattern]) => pattern.test(line))?.[1]).sort(),
  );
  if (cluster) expect((await insideWrites()) > before).toBe(printed.length > ofGcloud.length);
  return { ...result, steps, received };
}
