/** Far above real use. They keep a mistaken or runaway input from exhausting memory. */
export const LIMITS = {
  fileBytes: 1024 * 1024,
  depth: 64,
  /** Values and characters are counted with every alias expanded. */
  values: 50_000,
  characters: 8 * 1024 * 1024,
  pools: 200,
  addons: 200,
  firewall: 50,
  clusters: 20,
};
