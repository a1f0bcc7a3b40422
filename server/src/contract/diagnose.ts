// Counts a function's behaviors, and shows those that no test pins. It writes nothing into the project.
import path from 'node:path';
import type { Diagnosis, Seam } from '../model/contract';
import { InputError } from '../model/errors';
import { flatten, type Statement } from '../model/statement';
import type { Observer, Overrides } from '../model/verification';
import { brief } from '../model/words';
import { lessons } from '../mutation/tally';
import type { SitedMutant } from '../mutation/site';
import { command, type ContractRequest, withTargets } from './request';
import { behaviorOf, behaviorsOf, Obstacle, type Standing, standingsOf, survey, type Survey } from './study';
import { resolveTarget, type Target } from './target';

const CLAUSE = /^(else|elif|except|catch|finally)/;
const MIN_SEAM_LINES = 3;

/** The outermost blocks of its body that never leave it, each with its clauses. */
function seamsOf({ file, lines, definitions }: Target): Seam[] {
  const within = (statements: Statement[]): Seam[] =>
    statements.flatMap((statement, index) => {
      const next = statements.findIndex(({ family }, at) => at > index && !CLAUSE.test(family));
      const span = {
        start: statement.span.start,
        end: statements.at(next < 0 ? -1 : next - 1)?.span.end ?? 0,
      };
      const { start, end } = lines.range(span);
      const leaves = /\b(return|yield|await)\b/.test(lines.text.slice(span.start, span.end));
      if (leaves || statement.binding?.kind === 'definition') return leaves ? within(statement.children) : [];
      const isBlock =
        flatten(statement.children).length > 1 &&
        !CLAUSE.test(statement.family) &&
        end.line - start.line + 1 >= MIN_SEAM_LINES;
      return isBlock
        ? { file, line: start.line, endLine: end.line, head: brief(lines.line(start.line), 60) }
        : [];
    });
  return definitions.flatMap(({ statement }) => within(statement.children));
}

function unreachedIn({ unreached, trace }: Survey): Diagnosis['unreached'] {
  const news = unreached.filter(({ parent }) => !trace.cutAt && !(parent && unreached.includes(parent)));
  return news.map(({ gap: { file, range, message } }) => ({ file, line: range.start.line, message }));
}

export function diagnose(
  request: ContractRequest & { learn?: boolean },
  observer: Observer,
): Promise<Diagnosis> {
  return withTargets(request, observer, async (targets, workshop) => {
    const surveys: Survey[] = [];
    const standings: [SitedMutant, Standing][] = [];
    let obstacle: string | undefined;
    try {
      for (const target of targets) {
        const surveyed = await survey(target, workshop);
        standings.push(...(await standingsOf(surveyed, workshop)));
        surveys.push(surveyed);
      }
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
      obstacle = error.message;
    }

    const labels = targets.map(({ label }) => label);
    const listed = (wanted: Standing) =>
      standings.filter(([, each]) => each === wanted).map(([mutant]) => behaviorOf(mutant));
    const behaviors = behaviorsOf(standings.map(([, standing]) => standing));
    const [unreached, limits] = [surveys.flatMap(unreachedIn), surveys.flatMap((each) => each.limits)];
    const isOpen = behaviors.unpinned + unreached.length > 0;
    const again = command('diagnose', labels, ...(limits.length > 0 ? ['--trace-budget 0'] : []));
    return {
      targets: labels,
      obstacle,
      behaviors,
      unpinned: listed('unpinned'),
      crashOnly: listed('crashOnly'),
      equivalent: listed('equivalent'),
      unmeasured: listed('unmeasured'),
      unreached,
      seams: targets.flatMap(seamsOf),
      learned: request.learn ? lessons(workshop.harness) : undefined,
      limits,
      next: obstacle || limits.length > 0 ? again : command(isOpen ? 'converge' : 'audit', labels),
    };
  });
}

/** The innermost function around a line of `file`, which is absolute. */
export async function diagnoseAt(
  { file, line, overrides }: { file: string; line: number; overrides: Overrides },
  observer: Observer,
): ReturnType<typeof diagnose> {
  const { dir: cwd, base } = path.parse(file);
  const { lines, functions } = await resolveTarget(base, cwd, observer.signal);
  const around = functions.findLast(
    ({ span }) => lines.position(span.start).line <= line && line <= lines.position(span.end).line,
  );
  if (!around) throw new InputError('Put the cursor in a function to diagnose it.');
  return diagnose({ targets: [`${base}::${around.name}`], cwd, overrides }, observer);
}
