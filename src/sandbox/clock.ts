import type { World } from './world.js';

/** Epoch milliseconds by Google's clock, which every time in a reply must come from. */
export function cloudNow(world: World): number {
  return Date.now() + world.settings.clockOffsetSeconds * 1000;
}
