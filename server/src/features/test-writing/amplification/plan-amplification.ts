// Prepares the search among variants of tests: the probes and switches that it needs, and what guides it for each gap.
import { querySyntax } from '../../../languages/registry';
import type { PatchOutcome } from '../../../languages/shared/test-writing/amplification/amplification-support';
import {
  findConditionHints,
  findGuardedCalls,
  findHandledErrors,
} from '../../../languages/shared/test-writing/amplification/condition-hints';
import type { VariationGuide } from '../../../languages/shared/test-writing/amplification/step-edit';
import { findInputHints } from '../../../languages/shared/test-writing/input-hints';
import type { TracedFunction } from '../../../languages/shared/test-writing/test-input';
import type { Mutant } from '../../../model/mutant';
import type { Probe } from '../../../model/run';
import { LOOP_GUARD } from '../../../model/runtime/run-protocol';
import { flattenValue, type NameValue, type Value } from '../../../model/runtime/value';
import { TargetFinder } from '../../function-analysis/finding-targets';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import { type CoverageSite, ProbedRegion } from '../../function-analysis/probed-region';
import type { TestGap } from '../../function-analysis/test-gap';
import type { LocatedMutant } from '../../mutation/mutant-site';
import { ProbeRegistry } from '../../verify/coverage/probe-evidence';
import { analyzeGap } from '../gap-context';
import { findEnclosingCode } from '../input-search/entry-points';
import type { InputSearchRequest } from '../input-search/search-request';
import { SeedPool } from '../input-search/values/seed-pool';
import type { CallTarget } from './call-target';
import { findPatchTarget, listAttributeHints, listRequestHints } from './called-functions';

export interface GapGuide extends Omit<VariationGuide, 'writeValue' | 'fields'> {
  /** The errors that must be raised on the way to the gap. */
  handledErrors: string[];
  /** The code on the way to the gap, in which the names of mocks and handlers are looked for. */
  code: string;
  /** The calls that decide whether the gap is reached, each with the results that are worth a try. */
  patches: { target: NameValue; outcomes: PatchOutcome[]; distance: number }[];
  /** A promise must settle before the gap is reached, or before its effect shows. */
  isAsync: boolean;
}

export interface MutantTarget {
  mutant: Mutant;
  /** The probe that a test hits when it reaches the mutant. */
  probe: number;
  /** Undefined if no switch fits there. */
  mutantSwitch: number | undefined;
}

export interface AmplificationGoal {
  gap: TestGap;
  probe: number;
  /** The probes of the statements around the gap. The more of them a test reaches, the nearer it is. */
  path: number[];
  mutant: MutantTarget | undefined;
  /** For uncovered code: its own mutants, one of which a test of it should notice. */
  ownMutants: MutantTarget[];
  enclosingFunction: TracedFunction | undefined;
  guide: GapGuide;
  target: CallTarget;
}

export interface AmplificationPlan {
  region: ProbedRegion;
  probes: Probe[];
  goals: AmplificationGoal[];
  /** The other mutants of the same functions. They show what a test of uncovered code should assert. */
  otherMutants: MutantTarget[];
}

const MAX_OTHER_MUTANTS = 80;
const MAX_OWN_MUTANTS = 30;
const MAX_PATCH_VALUES = 3;
const CONTEXT_LENGTH = 400;

/** The project's own objects come from the test's fixtures. */
const isFromLibrary = (value: Value): boolean =>
  value.kind !== 'unknown' && !(value.kind === 'name' && value.file);

const listPath = (site: CoverageSite | undefined): number[] =>
  site ? [site.probe.id, ...listPath(site.parent)] : [];

export async function planAmplification(
  request: InputSearchRequest,
  skipCalls: string[],
): Promise<AmplificationPlan> {
  const { source, trace } = request;
  const { file, lines } = source;
  const located = await Promise.all(
    request.gaps.map(async (gap) => ({
      gap,
      ...findEnclosingCode(gap, request),
      ...(await analyzeGap(gap, lines.text)),
    })),
  );
  // What a component shows depends on all of it.
  const getScope = ({ span, subject, enclosingFunction }: (typeof located)[number]) =>
    subject.isRendered && !enclosingFunction?.subject ? { start: 0, end: lines.text.length } : span;
  const region = new ProbedRegion(source, located.map(getScope));
  const hasCoverageGap = request.gaps.some(({ code }) => code !== 'surviving-mutant');
  const others = hasCoverageGap ? (await region.listMutants(skipCalls)).slice(0, MAX_OTHER_MUTANTS) : [];
  const finder = new TargetFinder(source, new ProbeRegistry(), skipCalls);
  const ownMutants = await Promise.all(
    request.gaps.map(async (gap) => {
      const { mutants = [], removals = [] } =
        (gap.code === 'surviving-mutant' ? undefined : await finder.find(gap)) ?? {};
      return [...mutants, ...removals]
        .slice(0, MAX_OWN_MUTANTS)
        .flatMap((mutant) => region.locateMutant(mutant) ?? []);
    }),
  );
  const probeIds = request.gaps.map((gap) => region.findProbeId(gap));

  return querySyntax(file, lines.text, ({ mutation }, root) => {
    const probes = [
      ...region.probes,
      ...(mutation?.placeLoopGuards(root) ?? []).map((placement) => ({ id: LOOP_GUARD, file, placement })),
    ];
    const targets = new Map<string, MutantTarget>();
    const toTarget = (mutant: Mutant, probe: number): MutantTarget => {
      const known = targets.get(mutant.id);
      if (known) return known;
      const placement = mutation?.placeSwitch(root, mutant);
      const target = { mutant, probe, mutantSwitch: placement && probes.length + 1 };
      if (placement) probes.push({ id: probes.length + 1, file, placement });
      targets.set(mutant.id, target);
      return target;
    };
    const toSwitchedTargets = (mutants: LocatedMutant[]): MutantTarget[] =>
      mutants
        .map((mutant) => toTarget(mutant, mutant.site.probe))
        .filter(({ mutantSwitch }) => mutantSwitch !== undefined);
    const goals = located.flatMap((each, index): AmplificationGoal[] => {
      const { gap, subject, enclosingFunction } = each;
      const probe = probeIds[index];
      if (probe === undefined) return [];
      const scope = getScope(each);
      const span = { start: lines.toOffset(gap.range.start), end: lines.toOffset(gap.range.end) };
      const inputHints = findInputHints(root, [scope]);
      const seedPool = new SeedPool(getTestWriting(file).values, trace, inputHints);
      const hints = findConditionHints(root, scope, span);
      const handledErrors = findHandledErrors(root, span);
      // A test that patches the very call that it is about checks nothing.
      const isCalledAtGap = (callee: string[]): boolean =>
        gap.code === 'uncovered-statement' &&
        lines.text.slice(span.start, span.end).includes(`${callee.join('.')}(`);
      const calls = [
        ...findGuardedCalls(root, span).map((callee) => ({
          callee,
          distance: 0,
          outcomes: handledErrors.slice(0, 1).map((error) => ({ error })),
        })),
        ...hints.flatMap(({ callee, distance, values }) =>
          callee && distance < 2 && !isCalledAtGap(callee)
            ? { callee, distance, outcomes: values.slice(0, MAX_PATCH_VALUES).map((value) => ({ value })) }
            : [],
        ),
      ];
      const guide = {
        ...inputHints,
        hints: [
          ...hints,
          ...listAttributeHints(hints, request),
          ...listRequestHints(lines.text.slice(scope.start, span.end), subject, request),
        ],
        handledErrors,
        patches: calls.flatMap(({ callee, ...patch }) => {
          const target = findPatchTarget(callee, subject, request);
          return target ? { target, ...patch } : [];
        }),
        code: lines.text.slice(
          Math.max(span.start - CONTEXT_LENGTH, scope.start),
          span.end + CONTEXT_LENGTH / 4,
        ),
        isAsync: /\bawait\b|\.then\(/.test(lines.text.slice(scope.start, scope.end)),
        target: { name: subject.member ?? subject.name ?? '', parameters: subject.parameters },
      };
      const reference =
        subject.name === undefined
          ? undefined
          : { kind: 'name' as const, name: subject.name, file, exported: subject.exported };
      const listExamples: CallTarget['listExamples'] = (parameter) =>
        seedPool.isGivenObjects(parameter.name, file)
          ? []
          : seedPool.listExampleValues(parameter).filter((value) => flattenValue(value).every(isFromLibrary));
      return [
        {
          gap,
          probe,
          path: listPath(region.sites.find((site) => site.probe.id === probe)),
          mutant: gap.code === 'surviving-mutant' ? toTarget(gap.mutant, probe) : undefined,
          ownMutants: toSwitchedTargets(ownMutants[index] ?? []),
          enclosingFunction,
          guide,
          target: { subject, reference, listExamples },
        },
      ];
    });
    return { region, probes, goals, otherMutants: toSwitchedTargets(others) };
  });
}
