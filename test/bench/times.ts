// How long the sandbox's operations take in the benchmark.

/** A trial shows that the sections work: operations are short, nothing is repeated, and the figures mean nothing. */
export const TRIAL = process.argv.includes('--trial');

const SECONDS = {
  createCluster: 300,
  createPool: 120,
  resize: 120,
  upgradeControlPlane: 360,
  upgradeNode: 60,
  deleteCluster: 180,
};

const share = (part) =>
  Object.fromEntries(Object.entries(SECONDS).map(([kind, all]) => [kind, all / (TRIAL ? 100 : part)]));

/** About what users report. */
export const FULL = share(1);
export const TENTH = share(10);
