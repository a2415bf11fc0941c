#!/usr/bin/env node
// An older Node would only report a syntax error in the bundle, so that is loaded after this check.
const [major, minor] = process.versions.node.split('.').map(Number);

if (major < 20 || (major === 20 && minor < 19)) {
  console.error(
    `gketest needs Node.js 20.19 or later, and this is ${process.version}. See https://nodejs.org.`,
  );
  process.exitCode = 10;
} else {
  await import('../dist/cli.js').catch((error) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
    console.error(`gketest is not built: ${error.message}`);
    console.error('In a clone, run `npm ci`. From a git URL, install it again without --ignore-scripts.');
    process.exitCode = 10;
  });
}
