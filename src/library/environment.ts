import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseDuration } from '../config/duration.js';
import { labelValue } from '../config/names.js';
import { flushCommandLog } from '../diagnostics/command-log.js';
import { GketestError, toGketestError } from '../errors.js';
import type { Emit } from '../events.js';
import { Gcloud } from '../gcloud/gcloud.js';
import { askedSettings, type GcloudSettings, storedSettings } from '../gcloud/settings.js';
import type { Site } from '../kube/site.js';
import type { PlanReport } from '../model/reports.js';
import type { Session } from '../model/session.js';
import { type Step, shownSteps } from '../plan/step.js';
import { withDeadline, withScope } from '../process/wait.js';
import type { CallOptions, Options } from './options.js';
import { givenProject, openSite, usesSandbox } from './site.js';

/** What stays the same from one call to the next. */
export interface Environment {
  options: Options;
  site: Site;
  settings: GcloudSettings & { project: string };
}

export async function openEnvironment(options: Options): Promise<Environment> {
  if (options.timeout) parseDuration(options.timeout);
  const given = givenProject(options);
  return interruptible([options.signal], async (signal) => {
    const site = await openSite({ ...options, signal });
    let settings = await storedSettings(site.env);
    if (!given && !settings.project) settings = await askedSettings(site.env, site.emit, signal);
    const project = given ?? settings.project;
    if (project) return { options, site, settings: { ...settings, project } };
    throw new GketestError('bad-input', 'No Google Cloud project is set.', {
      hint: 'Give --project, or run `gcloud config set project PROJECT`. To try gketest offline, add --sandbox.',
    });
  });
}

/** Runs `work` as one call: with its signal and its deadline, and throwing nothing but GketestError. */
export function call<T>(
  environment: Environment,
  callOptions: CallOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { options, settings } = environment;
  return interruptible([options.signal, callOptions.signal], (interruption) => {
    const timeout = callOptions.timeout ?? options.timeout;
    const timeoutMs = timeout === undefined ? undefined : parseDuration(timeout);
    const { emit, commands, waitingFor } = track(environment.site.emit);
    const site = { ...environment.site, emit };
    const scope = { project: settings.project, track: options.gcloudTrack ?? 'ga' };
    const deadline = { timeoutMs: timeoutMs ?? Number.POSITIVE_INFINITY, signal: interruption, waitingFor };
    return withDeadline(deadline, (signal) => {
      const session: Session = {
        site,
        kubeSite: site,
        gcloud: new Gcloud(scope, { env: site.env, kubeconfig: join(site.home, 'gcloud.kubeconfig'), emit }),
        emit,
        signal,
        interruption,
        timeoutMs,
        force: options.force ?? false,
        userKubeconfig: options.userKubeconfig,
        program: usesSandbox(options) ? ['gketest', '--sandbox'] : ['gketest'],
        account: settings.account,
        owner: ownerOf(options.env ?? process.env, settings.account),
        defaultLocation: settings.location,
        commands,
        subjects: [],
      };
      return work(session).finally(() => flushCommandLog(session, ...session.subjects));
    });
  });
}

/** A dry run: `work` is the real command, whose plans are collected instead of executed. */
export async function rehearse(
  environment: Environment,
  options: CallOptions,
  work: (session: Session) => Promise<unknown>,
): Promise<PlanReport> {
  const rehearsal: Step[] = [];
  await call(environment, options, (session) => scratch({ ...session, rehearsal }, work));
  return { steps: shownSteps(rehearsal) };
}

/** `work` may read from the Kubernetes API, but with credentials that are then thrown away. */
export async function scratch<T>(session: Session, work: (session: Session) => Promise<T>): Promise<T> {
  const home = await mkdtemp(join(tmpdir(), 'gketest-'));
  try {
    return await work({
      ...session,
      kubeSite: { ...session.site, home },
      userKubeconfig: undefined,
      subjects: [],
    });
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

function ownerOf(env: NodeJS.ProcessEnv, account: string | undefined): string {
  const actor = env.GKETEST_OWNER || env.GITHUB_ACTOR || env.GITLAB_USER_LOGIN;
  return labelValue(actor || account?.split('@')[0] || env.USER || 'unknown');
}

/** Whatever reason a caller aborts with, the work sees an `interrupted` error. */
function interruptible<T>(
  given: (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return withScope(undefined, async (scope) => {
    for (const signal of given) {
      const interrupt = (): void =>
        scope.abort(new GketestError('interrupted', 'Interrupted.', { cause: signal?.reason }));
      if (signal?.aborted) interrupt();
      else signal?.addEventListener('abort', interrupt, { signal: scope.signal });
    }
    try {
      return await work(scope.signal);
    } catch (error) {
      throw toGketestError(error);
    }
  });
}

/** Passes events on, and remembers the commands that ran and the steps that are running. */
function track(onEvent: Emit): { emit: Emit; commands: object[]; waitingFor: () => string } {
  const commands: object[] = [];
  const steps = new Map<number, { description: string; detail?: string }>();
  const emit: Emit = (event) => {
    if (event.type === 'command-end') commands.push({ ...event, at: Date.now() - event.seconds * 1000 });
    if (event.type === 'step-start') steps.set(event.id, { description: event.description });
    if (event.type === 'step-progress') Object.assign(steps.get(event.id) ?? {}, { detail: event.detail });
    if (event.type === 'step-end') steps.delete(event.id);
    onEvent(event);
  };
  const waitingFor = (): string => {
    const lines = [...steps.values()].map(({ description, detail }) =>
      detail ? `${description} (${detail})` : description,
    );
    return lines.length > 0 ? `this: ${lines.join('; ')}` : 'a reply';
  };
  return { emit, commands, waitingFor };
}
