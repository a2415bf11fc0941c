import { surviveClosedPipes } from './output/streams.js';
import { runProgram } from './program.js';

surviveClosedPipes();
void runProgram(process.argv.slice(2));
