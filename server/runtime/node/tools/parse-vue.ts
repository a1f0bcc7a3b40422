// Asks the compiler of Vue 2.7 or Vue 3 for the blocks of a component, and for the elements of its template.
import type { Span } from '../../../src/model/positions';
import type { CompilerAnswer, VueElement } from '../../../src/model/runtime/component-protocol';

type Vue3Location = Record<'start' | 'end', { offset: number }>;

interface Vue3Node {
  tag?: string;
  loc: Vue3Location;
  children?: Vue3Node[];
}

interface Vue2Element extends Partial<Span> {
  parent?: Vue2Element;
  attrsList: Span[];
}

/** Vue 3 gives the place of the content in `loc`, and Vue 2 in `start` and `end`. */
interface Block extends Span {
  type: string;
  lang?: string;
  src?: string;
  loc?: Vue3Location;
  ast?: Vue3Node;
}

interface Descriptor extends Record<'template' | 'script' | 'scriptSetup', Block | null> {
  customBlocks: Block[];
}

interface CompilerError {
  message?: string;
  loc?: Vue3Location;
  msg?: string;
  start?: number;
}

export interface VueCompiler {
  parse(source: unknown, options?: object): { descriptor: Descriptor; errors: CompilerError[] };
  /** Only Vue 2 has this. */
  parseComponent?(source: string, options: object): Descriptor & { errors: CompilerError[] };
  compileTemplate(options: object): { errors: CompilerError[] };
}

const getContentSpan = ({ loc, start, end }: Block): Span =>
  loc ? { start: loc.start.offset, end: loc.end.offset } : { start, end };

function includeTags(block: Block, text: string): Span {
  const { start, end } = getContentSpan(block);
  const isClosed = text.startsWith('</', end) && end >= start;
  return {
    start: text.lastIndexOf(`<${block.type}`, start - 1),
    end: isClosed ? text.indexOf('>', end) + 1 : start,
  };
}

function listVue3Elements({ children = [] }: Partial<Vue3Node>): VueElement[] {
  return children
    .filter(({ tag }) => tag)
    .map((node) => ({
      start: node.loc.start.offset,
      end: node.loc.end.offset,
      children: listVue3Elements(node),
    }));
}

/** Vue 2 moves the elements of conditions and slots in its tree, so each is noted when the parser reaches it. */
function listVue2Elements(
  compiler: VueCompiler,
  text: string,
  content: Span,
  errors: CompilerError[],
): VueElement[] {
  const written = text.slice(content.start, content.end);
  const source = written.trim();
  const offset = content.start + written.indexOf(source);
  const seen: { element: Vue2Element; parent?: Vue2Element }[] = [];
  const modules = [
    { preTransformNode: (element: Vue2Element) => void seen.push({ element, parent: element.parent }) },
  ];
  const compilerOptions = { outputSourceRange: true, modules };
  const result = compiler.compileTemplate({
    source,
    filename: 'component.vue',
    prettify: false,
    compilerOptions,
  });
  errors.push(...result.errors.map((error) => ({ ...error, start: offset + (error.start ?? 0) })));
  const listChildren = (of: Vue2Element | undefined): VueElement[] =>
    seen
      .filter(({ parent }) => parent === of)
      .map(({ element }) => {
        // An `<input v-model :type>` is replaced by a copy, in which only the attributes have places.
        const start = element.start ?? source.lastIndexOf('<input', element.attrsList[0]?.start);
        return {
          start: offset + start,
          end: offset + (element.end ?? start),
          children: listChildren(element),
        };
      });
  return listChildren(undefined);
}

export function parseVue(compiler: VueCompiler, text: string): CompilerAnswer {
  const vue2 = compiler.parseComponent?.(text, { outputSourceRange: true });
  const parsed = vue2
    ? { descriptor: vue2, errors: vue2.errors }
    : compiler.parse(text, { sourceMap: false });
  const { template, script, scriptSetup, customBlocks } = parsed.descriptor;
  const errors = [...parsed.errors];
  const html = template && !template.src && (template.lang ?? 'html') === 'html' ? template : undefined;
  const children =
    html && vue2
      ? listVue2Elements(compiler, text, getContentSpan(html), errors)
      : listVue3Elements(html?.ast ?? {});
  const [error] = errors;
  if (error) {
    return {
      kind: 'invalid',
      message: error.message ?? error.msg ?? '',
      offset: error.loc?.start.offset ?? error.start ?? 0,
    };
  }
  const scripts = [script, scriptSetup].flatMap((block) => (block && !block.src ? block : []));
  const otherBlocks = [template, script, scriptSetup, ...customBlocks].flatMap((block) =>
    block && block !== html && !scripts.includes(block) ? includeTags(block, text) : [],
  );
  return {
    kind: 'parsed',
    framework: 'vue',
    scripts: scripts.map((block) => includeTags(block, text)),
    template: html && { ...includeTags(html, text), children },
    hasFilters: vue2 !== undefined,
    otherBlocks,
  };
}
