// Pins what no test holds of a function, with as few new tests as will do.
import type { Convergence, Residual, Unmet } from '../model/contract';
import { InputError } from '../model/errors';
import type { Observer } from '../model/verification';
import type { SitedMutant } from '../mutation/site';
import { readInputs, type StoredInput, writeInput } from '../project/inputs';
import type { Gap } from '../scaffold/goal';
import { homeAt, pinnedPlacement, placeTest } from '../scaffold/placement';
import type { Budget } from '../search/search';
import { survivorFinding } from '../verify/mutants';
import { Drafts } from './drafts';
import { entryFor } from './entries';
import { checkInput } from './given';
import { type Proof, prove } from './proof';
import { findInputs } from './quest';
import { command, type ContractRequest, withTargets } from './request';
import { behaviorOf, behaviorsOf, Obstacle, type Standing, standingsOf, survey, type Survey } from './study';
import { testsReaching } from './trace';
import type { Workshop } from './workshop';

const FULL: Budget = { calls: 24_000, ms: 60_000 };
const FAST: Budget = { calls: 2000, ms: 4000 };

export interface ConvergeRequest extends ContractRequest {
  inputs: string[];
  fast?: boolean;
}

type Progress = Pick<Convergence, 'tests' | 'residuals' | 'refuted' | 'limits'> & {
  standings: Standing[];
  inputs: StoredInput[];
};

/** The inputs of the command line, under the function that a test would call. */
async function inputsFor({ region, target, trace }: Survey, inputs: string[]): Promise<StoredInput[]> {
  const [site] = region.sites;
  const entry = site && (await entryFor(site.gap, { source: target, trace }));
  if (!entry && inputs.length > 0)
    throw new InputError(
      `No test can call ${target.label}, so it takes no --input. Export it, or name a function that uses it.`,
    );
  return inputs.map((input) => ({ file: target.file, function: entry?.name ?? '', input: input.trim() }));
}

async function pin(
  gaps: Gap[],
  surveyed: Survey,
  given: StoredInput[],
  budget: Budget,
  drafts: Drafts,
  workshop: Workshop,
) {
  const { target, suite, trace, callables } = surveyed;
  const framework = trace.framework ?? suite.projects[0]?.framework;
  const search = {
    source: target.file,
    subject: target.name?.split('.')[0],
    covering: testsReaching(callables, trace),
    folder: suite.folder,
    framework,
    project: workshop.tree,
  };
  const usual = placeTest(search);
  const host = homeAt(usual, workshop.tree.text(usual.file) ?? '', search);
  const { region, answered, unmet } = await findInputs(
    { source: target, gaps, suite, trace, home: host, given, budget },
    workshop,
  );

  // A command that lists its test files would not run a new one.
  let proof: (Proof & { file: string }) | undefined;
  for (const placement of [pinnedPlacement(usual, target.file), usual]) {
    if (proof && !proof.isUncollected) break;
    const text = drafts.text(placement.file);
    const claim = {
      suite,
      region,
      answered,
      text,
      tree: drafts.tree,
      home: homeAt(placement, text, search),
      inWholeSuite: true,
    };
    proof = { ...(await prove(claim, workshop)), file: placement.file };
  }
  if (proof?.tests.length) drafts.set(proof.file, proof.text);
  for (const [gap, how] of proof?.faults ?? [])
    unmet.set(gap, { status: 'unproven', reason: `A test was written and dropped: ${how}.` });
  return { tests: proof?.tests.map((test) => ({ ...test, file: proof.file })) ?? [], unmet };
}

async function convergeOne(
  surveyed: Survey,
  request: ConvergeRequest,
  drafts: Drafts,
  workshop: Workshop,
  progress: Progress,
): Promise<void> {
  const inputs = await inputsFor(surveyed, request.inputs);
  const given = [...inputs.map((each) => ({ ...each, isNew: true })), ...readInputs(workshop.tree)];
  const standings = await standingsOf(surveyed, workshop);
  const open = [...standings].filter(([, standing]) => standing !== 'pinned' && standing !== 'crashOnly');
  const mutants = new Map<Gap, SitedMutant>(open.map(([mutant]) => [survivorFinding(mutant), mutant]));
  const gaps = [...surveyed.unreached.map(({ gap }) => gap), ...mutants.keys()];
  const { tests, unmet } =
    gaps.length > 0
      ? await pin(gaps, surveyed, given, request.fast ? FAST : FULL, drafts, workshop)
      : { tests: [], unmet: new Map<Gap, Unmet>() };

  for (const [gap, by] of tests.flatMap((test) => [...test.gaps])) {
    const mutant = mutants.get(gap);
    if (mutant && standings.get(mutant) === 'equivalent') progress.refuted.push(behaviorOf(mutant));
    if (mutant) standings.set(mutant, by === 'assertion' ? 'pinned' : 'crashOnly');
  }
  for (const [gap, why] of unmet) {
    const mutant = mutants.get(gap);
    const site = surveyed.unreached.find((each) => each.gap === gap);
    // What lies behind a place that is not reached would only repeat its question.
    const isBehind = surveyed.unreached.some(
      (each) => unmet.has(each.gap) && (mutant ? each.probe.id === mutant.site.probe : each === site?.parent),
    );
    if (isBehind || (mutant && standings.get(mutant) === 'equivalent')) continue;
    const isHasty = request.fast && why.status === 'candidate-equivalent';
    const residual: Residual = {
      file: gap.file,
      line: gap.range.start.line,
      ...(mutant && behaviorOf(mutant)),
      ...why,
    };
    progress.residuals.push(
      isHasty
        ? { ...residual, status: 'unproven', reason: 'No input of a fast search told it from the original.' }
        : residual,
    );
  }
  progress.tests.push(...tests.map(({ file, name }) => ({ file, name })));
  progress.standings.push(...standings.values());
  progress.limits.push(...surveyed.limits);
  // With nothing to look for, they have not been tried.
  if (gaps.length > 0) progress.inputs.push(...inputs);
}

function nextStep(labels: string[], { residuals }: Progress, { fast }: ConvergeRequest): string {
  if (residuals.some(({ status }) => status === 'needs-input'))
    return command('converge', labels, "--input '(…)'");
  if (fast && residuals.length > 0) return command('converge', labels);
  const doubt = residuals.find(({ status }) => status === 'candidate-equivalent');
  return doubt?.id
    ? command('flag', [doubt.file, doubt.id], '--reason TEXT')
    : 'verdict verify-diff --mutate';
}

export function converge(request: ConvergeRequest, observer: Observer): Promise<Convergence> {
  return withTargets(request, observer, async (targets, workshop) => {
    if (request.inputs.length > 0 && targets.length > 1)
      throw new InputError('An --input is for one function. Give that one alone.');
    for (const input of request.inputs) await checkInput(targets[0]?.file ?? '', input);
    const drafts = new Drafts(workshop.tree);
    const progress: Progress = {
      tests: [],
      residuals: [],
      refuted: [],
      limits: [],
      standings: [],
      inputs: [],
    };
    let obstacle: string | undefined;
    try {
      for (const target of targets)
        await convergeOne(await survey(target, workshop), request, drafts, workshop, progress);
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      obstacle = error.message;
    }
    observer.signal.throwIfAborted();
    drafts.save();
    const { standings, inputs, ...rest } = progress;
    for (const input of inputs) writeInput(workshop.tree.root, input);

    const labels = targets.map(({ label }) => label);
    const isComplete =
      !obstacle &&
      rest.limits.length === 0 &&
      rest.residuals.every(({ status }) => status === 'candidate-equivalent');
    const next = obstacle ? command('converge', labels) : nextStep(labels, progress, request);
    return {
      targets: labels,
      obstacle,
      behaviors: behaviorsOf(standings),
      written: drafts.files,
      ...rest,
      isComplete,
      next,
    };
  });
}
