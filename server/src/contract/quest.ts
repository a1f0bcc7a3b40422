// Findings of one file -> inputs that answer them, or the reason why there is none.
import path from 'node:path';
import { ask } from '../languages';
import { type Clues, cluesIn } from '../languages/clues';
import type { Home } from '../languages/draft';
import { type Callable, type Input, isUsable, type Pin, type Usable } from '../languages/input';
import { languageOf } from '../languages/parser';
import type { Unmet } from '../model/contract';
import { InputError } from '../model/errors';
import { NOTE } from '../model/lab';
import type { Probe, Suite } from '../model/run';
import { flatten } from '../model/statement';
import { contains, type Span } from '../model/text';
import { listOf } from '../model/words';
import type { StoredInput } from '../project/inputs';
import { conditionsFor, type Gap, approachTo } from '../scaffold/goal';
import { costOf } from '../search/cost';
import { Judge, type Telling } from '../search/judge';
import { Lab, LabError } from '../search/lab';
import { type Budget, Search } from '../search/search';
import { Stock } from '../search/stock';
import { type Goal, Trials } from '../search/trials';
import { interleaved } from '../search/variations';
import { givenInput, shapeOf } from './given';
import { Region, type Source } from './region';
import type { Trace } from './trace';
import type { Workshop } from './workshop';

const MAX_CALLERS = 12;
const MAX_SEEDS = 120;
const SHOWN_CONDITIONS = 3;

export interface Quest {
  source: Source;
  gaps: Gap[];
  suite: Suite;
  trace: Trace;
  /** A test file that the suite collects. */
  home: Home;
  given: (StoredInput & { isNew?: boolean })[];
  /** For each function. */
  budget: Budget;
}

export interface Answered {
  pin: Pin;
  /** With how the test would fail on each mutant. */
  gaps: Map<Gap, Telling>;
  /** Its result may follow the order of a Python set, which differs from process to process. */
  usesSets: boolean;
}

export interface Finds {
  region: Region;
  answered: Answered[];
  unmet: Map<Gap, Unmet>;
}

/** The gaps of one function, or of one statement outside any. */
interface Group {
  span: Span;
  holder: Callable | undefined;
  goals: Map<Goal, Gap>;
  clues: Clues;
}

function holderOf(
  { file, range }: Gap,
  { source, trace }: Pick<Quest, 'source' | 'trace'>,
): Pick<Group, 'span' | 'holder'> {
  const place = { start: source.lines.offset(range.start), end: source.lines.offset(range.end) };
  const statement = flatten(source.statements).findLast(({ span }) => contains(span, place))?.span ?? place;
  // The head of `export const f = () => {…}` starts before its function.
  const holder = trace.callables.find(
    (each) => each.file === file && each.span.start < place.end && place.start < each.span.end,
  );
  return { holder, span: holder?.span ?? statement };
}

/** The function whose input a person is asked for: the one that holds the gap, or the public one that leads there. */
export async function entryFor(
  gap: Gap,
  quest: Pick<Quest, 'source' | 'trace'>,
): Promise<Usable | undefined> {
  const { holder } = holderOf(gap, quest);
  if (holder && isUsable(holder)) return holder;
  const { subject } = await approachTo(gap, quest.source.lines.text);
  return quest.trace.callables
    .filter(isUsable)
    .find(
      (each) =>
        each.file === gap.file &&
        each.subject.name === subject.name &&
        each.subject.member === subject.member,
    );
}

/** Sorts the gaps by function, and gives each mutant and each operand of a comparison a switch. */
async function plan(
  quest: Quest,
): Promise<{ region: Region; groups: Group[]; switches: Probe[]; notes: number[] }> {
  const { source, gaps } = quest;
  const holders = [
    ...new Map(gaps.map((gap) => holderOf(gap, quest)).map((each) => [each.span.start, each])).values(),
  ];
  const region = new Region(
    source,
    holders.map(({ span }) => span),
  );
  const [switches, notes]: [Probe[], number[]] = [[], []];
  let id = region.probes.length;

  const groups = await ask(source.file, source.lines.text, (language, root) => {
    const add = (span: Span, replacement: string): number | undefined => {
      const placement = language.switchFor(root, { span, replacement, hint: '' });
      if (placement) switches.push({ id: ++id, file: source.file, placement });
      return placement && id;
    };
    return holders.map(({ span, holder }): Group => {
      const goals = gaps
        .filter((gap) => holderOf(gap, quest).span.start === span.start)
        .flatMap((gap): [Goal, Gap][] => {
          const probe = region.probeFor(gap);
          const mutant =
            gap.code === 'surviving-mutant' ? add(gap.mutant.span, gap.mutant.replacement) : undefined;
          return probe && (mutant || gap.code !== 'surviving-mutant') ? [[{ probe, mutant }, gap]] : [];
        });
      const clues = cluesIn(root, [span]);
      for (const operands of clues.comparisons) {
        id++;
        for (const each of operands)
          notes.push(
            add(each, `${NOTE}(${id + 1}, (${source.lines.text.slice(each.start, each.end)}))`) ?? 0,
          );
      }
      return { span, holder, goals: new Map(goals), clues };
    });
  });
  return { region, groups, switches, notes: notes.filter(Boolean) };
}

/** The calls that tests make of other functions on their way to this one. A constant is reached by all its file's. */
function callerSeeds(holder: Callable | undefined, { source, trace }: Quest, stock: Stock): Input[] {
  const reaching = holder && new Set(trace.reach[holder.id]);
  const own = new Set(trace.callables.filter(({ file }) => file === source.file).map(({ id }) => id));
  const byCaller = new Map<number, Trace['samples']>();
  for (const sample of trace.samples) {
    if (
      sample.probe === holder?.id ||
      !(reaching ? sample.test >= 0 && reaching.has(sample.test) : own.has(sample.probe))
    )
      continue;
    byCaller.set(sample.probe, [...(byCaller.get(sample.probe) ?? []), sample].slice(0, MAX_SEEDS));
  }
  // One whose tests nearly all come here is likely to be what brings them.
  const share = (id: number): number =>
    (trace.reach[id] ?? []).filter((test) => reaching?.has(test)).length / (trace.reach[id]?.length ?? 1);
  const first = new Set(
    [...new Map(trace.samples.toReversed().map(({ test, probe }) => [test, probe]))]
      .filter(([test]) => reaching?.has(test))
      .map(([, probe]) => probe),
  );
  const score = (id: number): number => share(id) + Number(first.has(id)) + Number(own.has(id)) / 2;
  const lists = [...byCaller]
    .sort(([a], [b]) => score(b) - score(a))
    .map(([, samples]) => samples.flatMap((each) => stock.inputOf(each) ?? []));
  return interleaved(lists.filter(({ length }) => length > 0).slice(0, MAX_CALLERS)).slice(0, MAX_SEEDS);
}

async function question(
  gap: Gap,
  entry: Usable | undefined,
  stumble: string | undefined,
  { source }: Quest,
): Promise<Unmet> {
  const conditions = conditionsFor(gap, (await approachTo(gap, source.lines.text)).conditions).slice(
    -SHOWN_CONDITIONS,
  );
  const wanted = entry ? `input ${entry.name}${shapeOf(entry)}` : 'use of the module';
  const where = conditions.length > 0 ? `, where ${listOf(conditions)}` : '';
  const tried = stumble ? ` With those that were tried it ${stumble.replace(/\.$/, '')}.` : '';
  return {
    status: 'needs-input',
    reason: `What ${wanted} would reach ${gap.file}:${gap.range.start.line}${where}?${tried}`,
  };
}

async function pursue(
  group: Group,
  quest: Quest,
  trials: Trials,
  judge: Judge,
  lab: Lab,
  finds: Finds,
): Promise<void> {
  const { source, trace, budget } = quest;
  const [first] = group.goals.values();
  if (!first) return;
  const stock = new Stock(languageOf(source.file) ?? 'javascript', trace, group.clues);
  const entry = await entryFor(first, quest);
  const search = new Search(trials, stock, [...group.goals.keys()], (input) => lab.keyOf(input));
  const half = { calls: budget.calls / 2, ms: budget.ms / 2 };
  if (entry) {
    const inputs: Input[] = [];
    for (const { input: text, isNew } of quest.given.filter(
      (each) => each.file === entry.file && each.function === entry.name,
    )) {
      const input = await givenInput(text, entry, source.lines.text, stock);
      const fault = await trials.faultOf(input);
      // One that was stored may be older than the function's present form.
      if (fault && isNew)
        throw new InputError(
          `With the input ${text}, the call of ${entry.name} ${fault.replace(/\.$/, '')}. The input is not kept.`,
        );
      if (!fault) inputs.push(input);
    }
    const seen = stock.seenCalls(entry).sort((a, b) => costOf(a) - costOf(b));
    await search.explore(inputs, interleaved([seen, stock.madeCalls(entry)]).slice(0, 3 * MAX_SEEDS), half);
  }
  if (search.open.length > 0 && !(entry && trials.isHarmful(entry)))
    await search.explore([], callerSeeds(group.holder, quest, stock), half);
  // A constant that no function shows is read as it is.
  const { subject } = await approachTo(first, source.lines.text);
  if (!group.holder && subject.name) {
    const constant = { id: 0, file: source.file, name: subject.name, span: group.span, subject };
    await search.explore([], [stock.complete(constant, [])], half);
  }
  await search.shrink();

  for (const { input, ending, meets } of await search.cover()) {
    const usesSets = trials.usingSets.has(input);
    const expectation = ending && judge.expectation(ending, [...meets.values()]);
    const gaps = [...meets].flatMap(([goal, telling]) =>
      [group.goals.get(goal) ?? []].flat().map((gap) => [gap, telling] as const),
    );
    if (expectation)
      finds.answered.push({
        pin: { input, awaited: ending.awaited, iterated: ending.iterated, expectation },
        gaps: new Map(gaps),
        usesSets,
      });
  }
  const declined = entry && trials.declined.get(entry);
  for (const [goal, gap] of group.goals) {
    const reason = declined ? `${entry.name} ${declined}.` : search.dropped.get(goal);
    if (search.found.has(goal)) finds.unmet.delete(gap);
    else if (reason) finds.unmet.set(gap, { status: 'declined', reason });
    else if (goal.mutant && search.reached.has(goal) && !search.isCut)
      finds.unmet.set(gap, {
        status: 'candidate-equivalent',
        reason: `No input told it from the original. ${gap.code === 'surviving-mutant' ? gap.mutant.hint : ''}`,
      });
    else finds.unmet.set(gap, await question(gap, entry, search.stumble, quest));
  }
}

export async function findInputs(quest: Quest, { harness, tree, progress }: Workshop): Promise<Finds> {
  const { source, suite, home, gaps } = quest;
  const { region, groups, switches, notes } = await plan(quest);
  const giveUp = (reason: string): Unmet => ({ status: 'declined', reason });
  const unswitched = giveUp('It cannot be tried without compiling the file anew.');
  const finds: Finds = { region, answered: [], unmet: new Map(gaps.map((gap) => [gap, unswitched])) };
  const folder = path.dirname(harness.keepsake(''));
  const judge = new Judge(
    languageOf(source.file) ?? 'javascript',
    (text) => text.includes(folder) || text.includes(tree.root) || /\bat 0x[\da-f]{6}/i.test(text),
  );

  const waiting = groups.filter(({ goals }) => goals.size > 0);
  const drop = (some: Group[], reason: string): void => {
    for (const gap of some.flatMap(({ goals }) => [...goals.values()])) finds.unmet.set(gap, giveUp(reason));
  };
  // A function that ends its lab costs only its own tests.
  while (waiting.length > 0) {
    let current: Group[] | undefined;
    await Lab.open({ harness, suite, tree, home, probes: [...region.probes, ...switches] }, async (lab) => {
      const trials = new Trials(lab, judge, notes);
      const obstacle = await trials.load(source.file);
      if (obstacle) drop(waiting.splice(0), `${source.file} ${obstacle}.`);
      while ((current = waiting.splice(0, 1))[0]) {
        progress(`Looking for inputs${current[0].holder ? ` of ${current[0].holder.name}` : ''}`);
        await pursue(current[0], quest, trials, judge, lab, finds);
      }
    }).catch((error: unknown) => {
      if (!(error instanceof LabError)) throw error;
      drop(current ?? waiting.splice(0), `No input could be tried, because ${error.message}.`);
    });
  }
  return finds;
}
