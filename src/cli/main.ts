import { surviveClosedPipes } from './output/streams.js';
import { runProgram } from './program.js';

surviveClosedPipes();
await runProgram(process.argv.slice(2));
