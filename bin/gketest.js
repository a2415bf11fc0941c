#!/usr/bin/env node
const [major, minor] = process.versions.node.split('.').map(Number);

function refuse(...lines) {
  for (const line of lines) console.error(line);
  process.exitCode = 10;
}

// Importing one of Node's modules would load everything that it offers, which costs tens of milliseconds.
function launch(builtIn) {
  const { existsSync, readFileSync } = builtIn('node:fs');
  const [bundle, cache] = ['cli.js', 'cli.cache'].map((name) => new URL(`../dist/${name}`, import.meta.url));
  if (!existsSync(cache)) {
    const fix = 'In a clone, run `npm ci`. From a git URL, install it again without --ignore-scripts.';
    return refuse('gketest is not built.', fix);
  }
  const { Script } = builtIn('node:vm');
  // V8 ignores a cache that another version of it made.
  const script = new Script(readFileSync(bundle, 'utf8'), {
    filename: bundle.href,
    cachedData: readFileSync(cache),
  });
  script.runInThisContext()(builtIn('node:module').createRequire(bundle), bundle.href);
}

if (major < 20 || (major === 20 && minor < 19) || !process.getBuiltinModule) {
  refuse(`gketest needs Node.js 20.19 or later (22.3 or later on 22), and this is ${process.version}.`);
} else {
  launch(process.getBuiltinModule);
}
