// Removed code is proven harmless only if tests ran it on the base and nothing still asks for it by name.
import path from 'node:path/posix';
import { ask } from '../languages';
import { lineAfter } from '../languages/lines';
import { languageOf } from '../languages/parser';
import type { Tree } from '../model/change';
import type { Finding } from '../model/finding';
import type { Suite } from '../model/run';
import { type Binding, flatten, type Statement } from '../model/statement';
import { escapeRegExp } from '../model/words';
import { importersOf } from '../project/importers';
import { importRootOf } from '../project/layout';
import { isAside, looksLikeTest } from '../project/paths';
import type { Context } from './context';
import { Evidence, Probes } from './evidence';
import type { Examined } from './examine';

/** A removed name that is still used. No run of the base can excuse it. */
interface Dangling {
  statement: Statement;
  name: string;
  user: string;
}

function findingAt(file: Examined, statement: Statement, message: string): Finding {
  const { lines } = file.candidate;
  const line = Math.min(
    lineAfter(file.hunks, file.base.lines.position(statement.span.start).line),
    lines.count,
  );
  return { code: 'unproven-removal', file: file.path, range: lines.lineRange(Math.max(line, 1)), message };
}

/** The module's own statements, and those that its conditionals hold. */
function moduleLevel(statements: Statement[]): Statement[] {
  return statements.flatMap((each) =>
    each.binding || each.family === 'body' ? [each] : [each, ...moduleLevel(each.children)],
  );
}

export function lostNames(
  file: Examined,
  key: keyof Pick<Binding, 'names' | 'exports'>,
): Map<string, Statement> {
  const kept = new Set(
    moduleLevel(file.candidate.outline.statements).flatMap(({ binding }) => binding?.[key] ?? []),
  );
  const had = moduleLevel(file.base.outline.statements).flatMap(
    (statement) => statement.binding?.[key].map((name) => [name, statement] as const) ?? [],
  );
  return new Map(had.filter(([name]) => !kept.has(name)));
}

async function danglingNames(file: Examined, candidate: Tree): Promise<Dangling[]> {
  if (!file.after) return [];
  const { lines, outline } = file.candidate;
  const dangling: Dangling[] = [];
  const local = new Map([
    ...file.undefined
      .filter(({ binding }) => binding?.kind !== 'method')
      .flatMap((each) => each.binding?.names.map((name) => [name, each] as const) ?? []),
    ...lostNames(file, 'names'),
  ]);
  const mayBeStarred = outline.open && languageOf(file.path) === 'python';
  if (local.size > 0 && !mayBeStarred) {
    for (const name of await ask(file.path, lines.text, (language, root) =>
      language.freeNames(root, [...local.keys()]),
    )) {
      const statement = local.get(name);
      if (statement) dangling.push({ statement, name, user: 'this file' });
    }
  }

  const exported = outline.open ? new Map<string, Statement>() : lostNames(file, 'exports');
  // A name that is now bound in some other way, by unpacking say, is still there.
  const isRebound = (name: string): boolean =>
    languageOf(file.path) === 'python' && lines.text.split(/\W+/).includes(name);
  const gone = [...exported].filter(([name]) => !isRebound(name) || /^__all__/m.test(lines.text));
  if (gone.length === 0) return dangling;
  const mention = new RegExp(
    `\\b(${gone.map(([name]) => (name === 'default' ? 'import' : escapeRegExp(name))).join('|')})\\b`,
  );
  const users = candidate.paths.filter(
    (other) => languageOf(other) === languageOf(file.path) && mention.test(candidate.text(other) ?? ''),
  );
  for (const { file: user, entry } of await importersOf([file.path], candidate, users)) {
    const module =
      entry.names.find((name) => file.path.endsWith(`/${name}.py`)) ??
      (entry.names.length === 0 ? '\\w' : undefined);
    const isUsed = (name: string): boolean =>
      entry.names.includes(name) ||
      (module !== undefined && takesAttribute(candidate.text(user) ?? '', entry.specifier, name));
    for (const [name, statement] of gone)
      if (entry.when !== 'type-only' && isUsed(name)) dangling.push({ statement, name, user });
  }
  return dangling;
}

/** Whether `text` reads `name` from the module that it imports whole, under any name that it gives it. */
function takesAttribute(text: string, specifier: string, name: string): boolean {
  const importLines = text
    .split('\n')
    .filter((line) => line.includes(specifier) && /import|require/.test(line));
  const handles = new Set(importLines.flatMap((line) => line.match(/[\w$]+/g) ?? []));
  return [...text.matchAll(new RegExp(`([\\w$]+)['")]*\\.${escapeRegExp(name)}\\b`, 'g'))].some(
    ([, handle = '']) => handles.has(handle),
  );
}

/** A file that names a deleted one without importing it: an entry point, a plugin list, a script. */
function mentionOfFile(file: string, { base, candidate }: Context['change']): string | undefined {
  const dotted = path
    .relative(importRootOf(file, base), file)
    .replace(/(\/__init__)?\.py$/, '')
    .replaceAll('/', '.');
  const asModule =
    languageOf(file) === 'python'
      ? [dotted.includes('.') ? `${escapeRegExp(dotted)}\\b` : `${escapeRegExp(dotted)}:\\w`]
      : [];
  const mention = new RegExp(`['"\\s/=](${[escapeRegExp(file), ...asModule].join('|')})`);
  const mayRefer = (other: string): boolean =>
    (languageOf(other) !== undefined || /\.(toml|cfg|ini|json|sh)$|Makefile$/.test(other)) &&
    !/lock|^\./.test(other);
  const code = (other: string): string =>
    candidate.text(other)?.replace(/^\s*(#|\/\/|\*|from |import ).*/gm, '') ?? '';
  return candidate.paths.find(
    (other) => mayRefer(other) && !looksLikeTest(other) && !isAside(other) && mention.test(code(other)),
  );
}

/** The removed definitions that something may have called: a framework, or any code that names a method. */
function reachable(file: Examined, context: Context, moved: Set<string>): Statement[] {
  const { candidate } = context.change;
  const lost = file.undefined.filter(({ binding }) => binding && binding.kind !== 'import');
  const methods = lost.flatMap(({ binding }) =>
    binding?.kind === 'method' && !binding.implicit ? binding.names : [],
  );
  const texts =
    methods.length > 0
      ? candidate.paths.filter(
          (other) => languageOf(other) === languageOf(file.path) && !looksLikeTest(other),
        )
      : [];
  const access = new RegExp(`[.'"](${methods.map(escapeRegExp).join('|')})\\b`, 'g');
  const used = new Set(
    texts.flatMap((other) => [...(candidate.text(other) ?? '').matchAll(access)].map(([, name]) => name)),
  );
  return lost.filter((statement) => {
    const isCalled = statement.binding?.implicit || statement.binding?.names.some((name) => used.has(name));
    return isCalled && !flatten([statement]).every(({ shape }) => moved.has(shape));
  });
}

export async function checkRemovals(
  sources: Examined[],
  suites: Suite[],
  context: Context,
): Promise<Finding[]> {
  const { change, harness, progress } = context;
  const findings: Finding[] = [];
  const groups: { file: Examined; statements: Statement[] }[] = [];
  const moved = new Set(sources.flatMap((file) => file.changed.map(({ statement }) => statement.shape)));

  for (const file of sources.filter(({ before }) => before)) {
    for (const { statement, name, user } of await danglingNames(file, change.candidate)) {
      findings.push(findingAt(file, statement, `\`${name}\` was removed, but ${user} still uses it.`));
    }
    const user = change.candidate.has(file.basePath) ? undefined : mentionOfFile(file.basePath, change);
    const [first] = file.base.outline.statements;
    if (user && first)
      findings.push(findingAt(file, first, `${file.basePath} was removed, but ${user} still names it.`));
    const removed = [
      ...(file.after ? file.removed : []),
      ...reachable(file, context, moved).map((statement) => flatten([statement])),
    ];
    for (const group of removed) {
      const statements = group.filter(({ proof, excludedBy }) => proof && excludedBy === undefined);
      if (statements.length > 0) groups.push({ file, statements });
    }
  }

  const probes = new Probes();
  const probeOf = (file: Examined, { proof }: Statement) => proof && probes.at(file.basePath, proof);
  for (const { file, statements } of groups) for (const statement of statements) probeOf(file, statement);
  const trials = [];
  for (const suite of groups.length > 0 ? suites : []) {
    progress('Checking the removed statements on the base');
    trials.push({ probed: await harness.run(suite, change.base, { probes: probes.all }), plain: undefined });
  }
  const evidence = new Evidence(trials);
  for (const { file, statements } of groups) {
    const unrun = statements.find((statement) => {
      const probe = probeOf(file, statement);
      return probe && evidence.read(probe).status !== 'covered';
    });
    const code =
      unrun &&
      file.base.lines.text.slice(unrun.head.start, unrun.head.end).split('\n', 1)[0]?.trim().slice(0, 80);
    if (unrun)
      findings.push(
        findingAt(file, unrun, `\`${code ?? ''}\` was removed here, and no test ran it before the change.`),
      );
  }
  return [
    ...new Map(findings.map((finding) => [`${finding.file}:${finding.range.start.line}`, finding])).values(),
  ];
}
