import { randomInt } from 'node:crypto';
import { createServer, type Server } from 'node:net';
import { GketestError } from '../../../errors.js';

// Below every system's ephemeral range, so no outgoing connection takes a port while its server is down.
const FIRST_PORT = 20_000;
const PAIRS = 5000;
const ATTEMPTS = 3;

export interface Port {
  number: number;
  release(): void;
}

function listen(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy()).unref();
    server.once('error', () => resolve(undefined)).listen(port, '127.0.0.1', () => resolve(server));
  });
}

/** A free even port. Listening on the odd one above it keeps every sandbox on the machine away from it. */
async function reservePort(): Promise<Port> {
  for (let tries = 0; tries < 200; tries++) {
    const number = FIRST_PORT + 2 * randomInt(PAIRS);
    const claim = await listen(number + 1);
    const trial = claim && (await listen(number));
    if (claim && trial) {
      await new Promise((resolve) => trial.close(resolve));
      return { number, release: () => void claim.close() };
    }
    claim?.close();
  }
  throw new GketestError('environment', 'The sandbox found no free loopback port between 20000 and 29999.');
}

/** Tries a start a few times: a stranger may hold the port, and a starved server gives up by itself. */
export async function withRestarts<T>(signal: AbortSignal, launch: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await launch();
    } catch (error) {
      if (attempt === ATTEMPTS || signal.aborted) throw error;
    }
  }
}

/** Starts a server on a reserved port, moving to another if it fails there. */
export function onFreePort(signal: AbortSignal, launch: (port: number) => Promise<void>): Promise<Port> {
  return withRestarts(signal, async () => {
    const port = await reservePort();
    try {
      await launch(port.number);
      return port;
    } catch (error) {
      port.release();
      throw error;
    }
  });
}
