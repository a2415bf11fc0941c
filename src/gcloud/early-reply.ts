import { shellLine } from '../process/quote.js';
import type { RunOptions, RunResult } from '../process/run.js';

type Start = (options: Pick<RunOptions, 'onStdout'> & { signal: AbortSignal }) => Promise<RunResult>;

/** Only the outermost bracket of gcloud's JSON starts a line. */
const ENDINGS = /(\n[\]}]|^\[\])\n$/;

/**
 * Resolves as soon as a command has printed its whole reply: Python needs a fifth of a gcloud call
 * just to shut down. A `container` command prints nothing when it fails, and all that matters to us
 * on stderr is the warning of `clusters list`, so that and other commands are waited for.
 */
export function takeReplyEarly(command: string[], signal: AbortSignal, start: Start): Promise<RunResult> {
  const [group, noun, verb] = command.slice(command[1] === 'beta' ? 2 : 1);
  if (group !== 'container' || (noun === 'clusters' && verb === 'list')) return start({ signal });
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    // Once it has replied, gcloud is left to end in peace.
    const untilReply = new AbortController();
    const abort = (): void => untilReply.abort(signal.reason);
    const release = (): void => signal.removeEventListener('abort', abort);
    signal.addEventListener('abort', abort);
    const chunks: Buffer[] = [];
    const onStdout = (chunk: Buffer): void => {
      chunks.push(chunk);
      if (!ENDINGS.test(chunks.length === 1 ? chunk.toString() : `…${chunk.subarray(-3)}`)) return;
      release();
      const stdout = Buffer.concat(chunks).toString();
      resolve({ command: shellLine(command), exitCode: 0, timedOut: false, stdout, stderr: '' });
    };
    start({ signal: untilReply.signal, onStdout }).then(resolve, reject).finally(release);
  });
}
