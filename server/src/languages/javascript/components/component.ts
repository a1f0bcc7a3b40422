// Reads a Vue or Svelte component, and makes its view: a JavaScript text of the same length, in which the scripts and the
// code of the markup stand at their own offsets and all else is blank. The analysis of JavaScript parses that view.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import type { EmbeddedCode } from '../../shared/language-definition';
import { findEmbeddedCode } from '../../shared/syntax/embedded-code';
import {
  blank,
  type ComponentBlock,
  detectFramework,
  findScripts,
  getScriptExtension,
  isJavaScriptBlock,
} from './blocks';
import { findCompilerAnswer } from './compiler-answers';
import {
  createUnmeasurableNode,
  flattenMarkup,
  type ComponentMarkup,
  type MarkupCode,
  sliceSpan,
  trimSpan,
} from './markup';
import { readSvelteMarkup } from './svelte-markup';
import { readVueMarkup } from './vue-markup';

export interface ComponentScript extends ComponentBlock {
  /** It runs for each instance of the component, and not once at import. */
  isPerInstance: boolean;
}

/** What the view puts around each kind of code, so that it parses and is mutated as what it is. */
const DELIMITERS: Record<MarkupCode['role'], [before: string, after: string]> = {
  value: ['0,', ';'],
  list: ['0,', ';'],
  listener: ['0,', ';'],
  condition: ['if(', ');'],
  statements: ['{', '}'],
};

interface ViewPart extends Span {
  delimiters: [before: string, after: string];
}

/** Writes the delimiters into the blank between two parts. `before` is left out where there is no room for it. */
function fillGap(gap: string, after: string, before: string): string {
  const characters = blank(gap).split('');
  const free = characters.flatMap((character, index) => (character === ' ' ? index : []));
  const write = (delimiter: string, from: number): void => {
    for (const [index, place] of free.slice(from, from + delimiter.length).entries())
      characters[place] = delimiter.charAt(index);
  };
  write(after, 0);
  // A word must not be split by a line break, so it goes at the end of the last line that has room for it.
  const start = characters.join('').lastIndexOf(' '.repeat(before.length));
  if (start > (free[after.length - 1] ?? -1)) write(before, free.indexOf(start));
  return characters.join('');
}

function renderView(text: string, parts: ViewPart[]): string {
  let view = '';
  let after = '';
  for (const part of parts.toSorted((a, b) => a.start - b.start)) {
    view += fillGap(text.slice(view.length, part.start), after, part.delimiters[0]) + sliceSpan(text, part);
    after = part.delimiters[1];
  }
  return view + fillGap(text.slice(view.length), after, '');
}

function listViewParts(text: string, scripts: Span[], { nodes, comments }: ComponentMarkup): ViewPart[] {
  const code = flattenMarkup(nodes).flatMap((node) => node.code ?? []);
  return [
    // A `;` would become a part of the script's last statement, so it is used only where no line break ends that.
    ...scripts.map((script): ViewPart => ({
      ...script,
      delimiters: ['', /\n\s*$/.test(sliceSpan(text, script)) ? '{}' : ';'],
    })),
    ...code.map((span) => ({ ...span, delimiters: DELIMITERS[span.role] })),
    // A comment may hold a marker for coverage. The `;` keeps it from applying to the next code, however far that is.
    ...comments
      .map(({ start, end }): ViewPart => ({ start: start + 4, end: end - 3, delimiters: ['/*', '*/;'] }))
      .filter((comment) => comment.start < comment.end && !sliceSpan(text, comment).includes('*/')),
  ];
}

/** All that is outside the scripts and their tags. */
function listSpansOutside(text: string, scripts: Span[]): Span[] {
  const starts = [0, ...scripts.map(({ end }) => text.indexOf('>', end) + 1)];
  return starts
    .map((start, index) => {
      const next = scripts[index];
      return trimSpan(text, { start, end: next ? text.lastIndexOf('<script', next.start) : text.length });
    })
    .filter(({ start, end }) => start < end);
}

export class Component implements EmbeddedCode {
  readonly scripts: ComponentScript[];
  readonly markup: ComponentMarkup = { nodes: [], comments: [], references: [] };
  readonly grammar: string;
  readonly view: string;
  /** Without the compiler's answer, only the scripts are read. */
  readonly unparsedSpans: Span[] = [];

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    const answer = findCompilerAnswer(file, text);
    const syntax = answer?.kind === 'parsed' ? answer : undefined;
    const blocks = syntax?.scripts.flatMap((span) => findScripts(text, span)) ?? findScripts(text);
    const isVue = detectFramework(file) === 'vue';
    this.scripts = blocks
      .filter(isJavaScriptBlock)
      .map((block) => ({
        ...block,
        isPerInstance: isVue ? /\ssetup\b/.test(block.attributes) : !/\bmodule\b/.test(block.attributes),
      }))
      .sort((a, b) => a.start - b.start);

    if (!syntax || blocks.length !== syntax.scripts.length)
      this.unparsedSpans = listSpansOutside(text, this.scripts);
    else {
      const instance = this.scripts.find(({ isPerInstance }) => isPerInstance);
      this.markup =
        syntax.framework === 'vue'
          ? readVueMarkup(text, syntax)
          : readSvelteMarkup(text, syntax.markup, instance);
      this.markup.nodes.push(
        ...blocks.filter((block) => !isJavaScriptBlock(block)).map(createUnmeasurableNode),
      );
    }
    const extensions = this.scripts.map(getScriptExtension);
    this.grammar = extensions.includes('.tsx')
      ? 'tsx'
      : extensions.includes('.ts')
        ? 'typescript'
        : 'javascript';
    this.view = renderView(text, listViewParts(text, this.scripts, this.markup));
  }
}

/** The component of which `node` is in the view. Undefined in any other file. */
export function findComponent(node: Node): Component | undefined {
  const embedded = findEmbeddedCode(node);
  return embedded instanceof Component ? embedded : undefined;
}
