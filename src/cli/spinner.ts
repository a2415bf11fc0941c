import ora, { spinners } from 'ora';

// Slower than ora's own pace: a deploy spins for many minutes.
const FRAME_MS = 200;

export interface Spinner {
  start(): void;
  stop(): void;
}

/** Keeps the lines that `draw` returns at the foot of the terminal. */
export function createSpinner(draw: (frame: string) => string[]): Spinner {
  const { frames } = spinners.dots;
  const frame = (): string => frames[Math.floor(performance.now() / FRAME_MS) % frames.length] ?? '';
  // ora draws one frame, so the lines go in its prefix, which it asks for on each redraw.
  const spinner = ora({
    spinner: { frames: [''], interval: FRAME_MS },
    // The cursor rests on a row of its own, where an echoed ^C cannot wrap and upset ora's count.
    prefixText: () => `${draw(frame()).join('\n')}\n`,
    color: false,
    isEnabled: true,
    // Discarding puts the terminal in raw mode, which eats typed-ahead input and delays Ctrl-C.
    discardStdin: false,
  });
  return {
    start: () => void spinner.start(),
    stop: () => {
      if (spinner.isSpinning) spinner.stop();
    },
  };
}
