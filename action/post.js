// Without this state the main step created nothing, and may not even have made a build.
if (process.env.STATE_claim) await (await import('../dist/action.js')).post();
