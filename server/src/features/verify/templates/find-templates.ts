// Finds the changed templates. Any changed text file may be one, so all are watched, and the run shows which an
// engine compiled, and with which delimiters.
import path from 'node:path/posix';
import { HOOK_TOOLCHAIN } from '../../../execution/runners/registry';
import { detectLanguage } from '../../../languages/detect-language';
import { compareOutlines } from '../../../languages/shared/analysis/compare-outlines';
import { computeLineHunks } from '../../../languages/shared/analysis/line-diff';
import { outlineTemplate } from '../../../languages/templates/outline-template';
import { findTemplateFolder, hasTemplateName } from '../../../languages/templates/template-names';
import type { Change, ClassifiedFile, ProjectTree } from '../../../model/change';
import { LineIndex } from '../../../model/positions';
import type { TestRun } from '../../../model/run';
import type { TemplateEvent, TemplateSyntax } from '../../../model/runtime/framework-protocol';
import { type AnalyzedFile, findUnparsedLines, type OutlinedText } from '../analyze-files';
import type { ProbeRegistry } from '../coverage/probe-evidence';
import type { SuiteOutcome } from '../suite/run-suite';
import type { VerificationState } from '../verification-state';

const NOT_RENDERED_CAUSE = 'no test rendered it with Django or Jinja';

function listPossibleTemplates(files: ClassifiedFile[], tree: ProjectTree): ClassifiedFile[] {
  const possible = files.filter(({ kind }) => kind === 'data' || kind === 'unmeasured');
  const canRender = (file: string): boolean => detectLanguage(file) === HOOK_TOOLCHAIN.language;
  return possible.length > 0 && tree.paths.some(canRender) ? possible : [];
}

export function watchTemplates(files: ClassifiedFile[], tree: ProjectTree, probes: ProbeRegistry): void {
  for (const { path: file } of listPossibleTemplates(files, tree)) {
    probes.getOrAdd(file, { kind: 'hook', sites: [] });
  }
}

export function listTemplateEvents(runs: TestRun[]): TemplateEvent[] {
  return runs.flatMap((run) => run.frameworkEvents).filter((event) => event.event === 'template');
}

/** For a file that no engine loaded: the syntax of the rendered templates around it, if it looks like them. */
function findNeighbourSyntax(
  file: string,
  text: string,
  events: TemplateEvent[],
): TemplateSyntax | undefined {
  const folder = findTemplateFolder(file);
  const isBeside = (other: TemplateEvent): boolean => path.dirname(other.file) === path.dirname(file);
  const isSimilar = ({ file: other, syntax: { block, variable } }: TemplateEvent): boolean => {
    const hasTags = [block, variable].some((pair) => pair.every((delimiter) => text.includes(delimiter)));
    const signs = [hasTags, hasTemplateName(file), path.extname(other) === path.extname(file)];
    return signs.filter(Boolean).length >= 2;
  };
  const sameFolder = events.filter((other) => folder && findTemplateFolder(other.file) === folder);
  return [...events.filter(isBeside), ...sameFolder].find(isSimilar)?.syntax;
}

export function analyzeTemplate(
  file: ClassifiedFile,
  before: string,
  after: string,
  syntax: TemplateSyntax,
): AnalyzedFile {
  const outline = (text: string): OutlinedText => {
    const lines = new LineIndex(text);
    return { lines, outline: outlineTemplate(file.path, lines, syntax) };
  };
  const [base, candidate] = [outline(before), outline(after)];
  const hunks = computeLineHunks(before, after);
  return {
    ...file,
    ...compareOutlines(base.outline.statements, candidate.outline.statements),
    kind: 'source',
    base,
    candidate,
    hunks,
    unparsedLines: findUnparsedLines(candidate, hunks),
    changedAnnotations: [],
    functions: [],
  };
}

/** Undefined unless both versions are text, and differ in no more than that. */
function readVersions(file: ClassifiedFile, { base, candidate }: Change): [string, string] | undefined {
  const modes = [file.before, file.after].flatMap((entry) =>
    entry?.kind === 'file' ? entry.executable : [],
  );
  const before = file.before ? base.readText(file.basePath) : '';
  const after = file.after ? candidate.readText(file.path) : '';
  return before === undefined || after === undefined || new Set(modes).size !== 1
    ? undefined
    : [before, after];
}

export function recordTemplates(state: VerificationState, outcomes: SuiteOutcome[], change: Change): void {
  const runs = outcomes.map(({ probed, run }) => probed ?? run);
  const events = listTemplateEvents(runs);
  const readFiles = new Set(runs.flatMap((run) => run.fileAccesses.map(({ file }) => file)));
  const templates = listPossibleTemplates(state.files, change.candidate).flatMap((file) => {
    const versions = readVersions(file, change);
    if (!versions) return [];
    // A file that was read, but not by an engine, is something else.
    const syntax =
      events.find((event) => event.file === file.path)?.syntax ??
      (file.after && readFiles.has(file.path)
        ? undefined
        : findNeighbourSyntax(file.path, versions.join(''), events));
    if (syntax) return analyzeTemplate(file, ...versions, syntax);
    const unmeasured = state.unmeasured.find((each) => each.file === file.path);
    if (unmeasured && hasTemplateName(file.path)) unmeasured.cause ??= NOT_RENDERED_CAUSE;
    return [];
  });
  state.setTemplates(templates);
  // A suite that did not run to its end shows nothing about a template, and has a reason of its own.
  if (outcomes.some(({ probed, problem }) => problem && !probed)) {
    state.unmeasured = state.unmeasured.filter(({ cause }) => cause !== NOT_RENDERED_CAUSE);
  }
}
