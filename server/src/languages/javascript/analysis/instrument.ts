// Writes probes into the text of a JavaScript or TypeScript file, with the function that reports them to the runtime.
import type { TextProbePlacement } from '../../../model/statement';
import { detectFramework, findScripts, getScriptExtension } from '../components/blocks';
import { Component } from '../components/component';
import { isTypeScript } from '../definition';
import { HIT_PLACEHOLDER, SKIP_PLACEHOLDER } from './probe-placement';

export interface TextProbe {
  id: number;
  placement: TextProbePlacement;
}

/** Lets a process that was started without the preload script load the runtime itself. */
export interface RuntimeLocation {
  preload: string;
  runFolder: string;
}

interface ProbeInsertion {
  offset: number;
  text: string;
  /**
   * Sort keys for insertions at one offset. Closing text comes first, innermost first; then opening text, outermost
   * first.
   */
  order: number[];
}

function compareInsertions(a: ProbeInsertion, b: ProbeInsertion): number {
  const differences = a.order.map((key, index) => key - (b.order[index] ?? 0));
  return a.offset - b.offset || (differences.find(Boolean) ?? 0);
}

export function instrumentSource(
  file: string,
  text: string,
  probes: TextProbe[],
  runtime: RuntimeLocation,
): string {
  if (detectFramework(file)) {
    const { scripts } = new Component(file, text);
    const isInScript = (offset: number): boolean =>
      scripts.some(({ start, end }) => start <= offset && offset <= end);
    return disableTypeChecks(
      file,
      insertProbes(text, probes, (id, offset) => renderComponentProbe(id, isInScript(offset))),
    );
  }
  // The name is unique within a run, since scripts share one scope. A `jest.mock` factory may only use names that
  // start with `mock`.
  const name = `mock__verdict${probes[0]?.id ?? ''}`;
  // The guard keeps a function working when its source is copied elsewhere, to a worker or a browser.
  const probed = insertProbes(text, probes, (id) => `typeof ${name}==="function"&&${name}(${id})`);
  return `${disableTypeChecks(file, probed)}\n;${renderProbeReporter(name, runtime)}\n`;
}

/**
 * A component gets no reporter function, since a template or a macro such as `defineProps` cannot see one. Each probe finds
 * the runtime by itself. A Vue template sees only a few globals, and a quote would end its attribute.
 */
function renderComponentProbe(id: number, isInScript: boolean): string {
  const renderCall = (key: string, probe: string): string => {
    const symbol = `globalThis.Symbol.for(${key})`;
    return `(globalThis[${symbol}]??=globalThis.process?.[${symbol}]?.createProbeFunction(globalThis))?.(${probe})`;
  };
  return isInScript
    ? `true&&${renderCall('"verdict"', String(id))}`
    : `Object.constructor(\`key\`,\`id\`,\`return${renderCall('key', 'id')}\`)(\`verdict\`,${id})`;
}

function insertProbes(
  text: string,
  probes: TextProbe[],
  renderCall: (id: number, offset: number) => string,
): string {
  const insertions = probes.flatMap(({ id, placement }): ProbeInsertion[] => {
    const offset = placement.wraps[0]?.span.start ?? 0;
    const fill = (template: string): string =>
      template
        .replaceAll(HIT_PLACEHOLDER, renderCall(id, offset))
        .replace(SKIP_PLACEHOLDER, renderCall(~id, offset));
    return placement.wraps.flatMap(({ span, before, after, depth }) => [
      { offset: span.start, text: fill(before), order: [1, -Math.min(span.end, text.length + 1), depth, id] },
      { offset: span.end, text: fill(after), order: [0, -span.start, -depth, -id] },
    ]);
  });
  let probed = '';
  let copiedUpTo = 0;
  for (const insertion of insertions.filter((insertion) => insertion.text).sort(compareInsertions)) {
    probed += text.slice(copiedUpTo, insertion.offset) + insertion.text;
    copiedUpTo = insertion.offset;
  }
  return probed + text.slice(copiedUpTo);
}

/**
 * The reporter is a function declaration, so that it is hoisted above every probe. It reaches the runtime through
 * `process`, the one object that jest, jsdom and module mocks all leave in place.
 */
function renderProbeReporter(name: string, { preload, runFolder }: RuntimeLocation): string {
  const module = JSON.stringify(preload);
  const folder = JSON.stringify(runFolder);
  return `function ${name}(id) {
  if (!${name}.hit) try {
    const host = globalThis.process;
    const runtime = host[Symbol.for("verdict")] || host.getBuiltinModule("module").createRequire(${module})(${module}).attach(${folder});
    ${name}.hit = runtime.createProbeFunction(globalThis);
  } catch (error) { return; }
  return ${name}.hit(id);
}`;
}

/** Types are checked in the run of the unmodified candidate. A type error from a probe or a mutant would mean nothing. */
export function disableTypeChecks(file: string, text: string): string {
  if (detectFramework(file)) {
    return findScripts(text)
      .filter((script) => isTypeScript(getScriptExtension(script)))
      .reduceRight((rest, { start }) => `${rest.slice(0, start)}// @ts-nocheck\n${rest.slice(start)}`, text);
  }
  return isTypeScript(file) ? text.replace(/^(#!.*\r?\n)?/, '$1// @ts-nocheck\n') : text;
}
