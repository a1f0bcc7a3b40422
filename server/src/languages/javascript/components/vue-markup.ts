// Reads the statements of a Vue template from the elements that the compiler found, and places their probes.
import type { Span } from '../../../model/positions';
import type { VueElement, VueSyntax } from '../../../model/runtime/component-protocol';
import type { TextProbePlacement } from '../../../model/statement';
import { HIT_PLACEHOLDER, probeExpressionSpan } from '../analysis/probe-placement';
import {
  type BlockProbe,
  createBlockBranch,
  createExpressionNode,
  createIfNode,
  createTextNode,
  createUnmeasurableNode,
  createUnplaceableProbe,
  insertMarkup,
  type ComponentMarkup,
  type MarkupNode,
  quoteSpan,
  sliceSpan,
  trimSpan,
} from './markup';
import { readVueTag, type VueAttribute, type VueTag } from './vue-tags';

const COMMENT_OR_INTERPOLATION = /<!--.*?-->|\{\{.*?\}\}/gs;
const CONDITION = /^v-(if|else-if|else)$/;
const HANDLER = /^(@|v-on:)/;
const BINDING = /^([:.]|v-bind\b)/;
const DIRECTIVE = /^([:.@#]|v-)/;
/** Their values are patterns or the targets of assignments, which cannot hold a probe. A key may never be evaluated. */
const NOT_PROBED = /^(#|v-(slot|model)\b|(:|v-bind:)key$)|\.sync\b/;
const CHARACTER_REFERENCE = /&#?\w+;/;

class VueMarkupReader {
  readonly comments: Span[] = [];
  readonly references: string[] = [];

  constructor(
    private readonly text: string,
    private readonly hasFilters: boolean,
  ) {}

  /** The first condition, list or element in a block lends its probe to the static markup of that block. */
  readContent(tag: VueTag, inherited: BlockProbe, depth: number): MarkupNode[] {
    const nodes: MarkupNode[] = [];
    let rendered = inherited;
    const add = (added: MarkupNode[]): void => {
      nodes.push(...added);
      const first = added[0]?.placement;
      // The children of a component may fill different slots.
      if (tag.kind !== 'component' && first?.wraps.length) rendered ??= first;
    };
    let offset = tag.content.start;
    for (const child of [...tag.children, undefined]) {
      const end = child?.start ?? tag.content.end;
      for (const part of this.splitText({ start: offset, end }))
        add(this.readText(part, tag, rendered, depth));
      if (!child) break;
      const childTag = readVueTag(this.text, child);
      add(this.readElement(childTag, rendered, depth));
      offset = childTag.end;
    }
    return nodes;
  }

  /** Splits the text between two tags into interpolations and plain text, and leaves out comments. */
  private splitText(span: Span): Span[] {
    const parts: Span[] = [];
    let offset = span.start;
    for (const { 0: match, index } of sliceSpan(this.text, span).matchAll(COMMENT_OR_INTERPOLATION)) {
      const found = { start: span.start + index, end: span.start + index + match.length };
      parts.push({ start: offset, end: found.start });
      (match.startsWith('<') ? this.comments : parts).push(found);
      offset = found.end;
    }
    return [...parts, { start: offset, end: span.end }].filter(({ start, end }) => start < end);
  }

  private readText(span: Span, parent: VueTag, rendered: BlockProbe, depth: number): MarkupNode[] {
    const written = sliceSpan(this.text, span);
    if (/^\{\{.*\}\}$/s.test(written)) {
      const code = this.findExpression({ start: span.start + 2, end: span.end - 2 });
      return [code ? createExpressionNode(span, [code], depth) : createUnmeasurableNode(span)];
    }
    const separatesInterpolations =
      this.text.endsWith('}}', span.start) && this.text.startsWith('{{', span.end);
    if (written.trim() === '' && !separatesInterpolations) return [];
    // Vue drops white space that stands alone at the edge of an element, so the probe must not cut any off.
    const cut = /^\s+(&#?\w+;|\S)/u.exec(written)?.[0].length ?? 0;
    const placement = rendered ?? insertMarkup(span.start + cut, `{{(${HIT_PLACEHOLDER},\`\`)}}`);
    return [createTextNode(this.text, span, parent.content, placement, depth)];
  }

  /** The expression without its filters. Undefined if it is empty, or if the compiler decodes it first. */
  private findExpression(span: Span | undefined, mayHaveFilters = true): Span | undefined {
    if (!span) return undefined;
    const written = sliceSpan(this.text, span);
    const withoutStrings = written.replace(/(["'`]).*?\1/gs, (string) => ' '.repeat(string.length));
    const filter = this.hasFilters && mayHaveFilters ? withoutStrings.search(/(?<!\|)\|(?!\|)/) : -1;
    const code = trimSpan(this.text, { start: span.start, end: filter < 0 ? span.end : span.start + filter });
    return code.start < code.end && !CHARACTER_REFERENCE.test(written) ? code : undefined;
  }

  private readElement(tag: VueTag, rendered: BlockProbe, depth: number): MarkupNode[] {
    if (tag.attributes.some(({ name }) => name === 'v-pre')) {
      return [{ category: 'tag', span: tag.span, depth, placement: rendered ?? createUnplaceableProbe() }];
    }
    const condition = tag.attributes.filter(({ name }) => CONDITION.test(name));
    const loop = tag.attributes.filter(({ name }) => name === 'v-for');
    // On one element, Vue 2 runs the loop first and Vue 3 the condition.
    const directives = this.hasFilters ? [...loop, ...condition] : [...condition, ...loop];
    return directives.reduceRight(
      (children, directive, index) => [this.readBlock(directive, tag, children, index === 0 ? depth : 0)],
      directives.length > 0
        ? this.readTag(tag, directives, undefined, 0)
        : this.readTag(tag, [], rendered, depth),
    );
  }

  private readBlock(directive: VueAttribute, tag: VueTag, children: MarkupNode[], depth: number): MarkupNode {
    const header = { span: tag.span, head: directive.span, depth, children };
    if (directive.name === 'v-else') return { category: 'else', ...header };
    const { value = directive.span } = directive;
    const isLoop = directive.name === 'v-for';
    const aliases = isLoop ? (/^.*?\s(in|of)\s/s.exec(sliceSpan(this.text, value))?.[0].length ?? 0) : 0;
    const code =
      directive.value && this.findExpression({ start: value.start + aliases, end: value.end }, false);
    if (!code) return { ...createUnmeasurableNode(tag.span), ...header };
    if (!isLoop) return createIfNode(this.text, header, code);
    const condition = `${quoteSpan(this.text, code)} has an item`;
    return {
      category: 'for',
      ...header,
      code: [{ ...code, role: 'list' }],
      placement: probeExpressionSpan(code),
      branches: createBlockBranch(code, 'loop body', condition, children[0]?.placement),
    };
  }

  /** Gives the opening tag and what is inside the element. `directives` are those that stand for blocks around it. */
  private readTag(
    tag: VueTag,
    directives: VueAttribute[],
    inherited: BlockProbe,
    depth: number,
  ): MarkupNode[] {
    const own = tag.attributes.filter((attribute) => !directives.includes(attribute));
    const withCode = own.filter(
      ({ name, hasValue }) => hasValue && DIRECTIVE.test(name) && !NOT_PROBED.test(name),
    );
    const handlers = withCode.filter(({ name }) => HANDLER.test(name));
    const values = withCode.filter((attribute) => !handlers.includes(attribute));
    const valueNodes = values.map(({ span, value }) => {
      const code = this.findExpression(value);
      return code ? createExpressionNode(span, [code]) : createUnmeasurableNode(span);
    });
    this.references.push(tag.name);
    for (const attribute of own.filter(({ name }) => DIRECTIVE.test(name) || name === 'ref')) {
      if (!withCode.includes(attribute)) this.references.push(sliceSpan(this.text, attribute.span));
      else if (attribute.name.includes('[') || !/^([:.@]|v-(on|bind)\b)/.test(attribute.name))
        this.references.push(attribute.name);
    }

    // An empty `v-bind` adds no attribute to the page and no property to a component.
    const ownProbe =
      valueNodes.find((_, index) => BINDING.test(values[index]?.name ?? ''))?.placement ??
      insertMarkup(tag.span.start + tag.name.length + 1, ` v-bind="(${HIT_PLACEHOLDER},{})"`);
    const rendered = inherited ?? (tag.kind === 'template' ? undefined : ownProbe);
    const content = this.readContent(tag, tag.kind === 'native' ? rendered : undefined, depth + 1);
    const placement = rendered ?? content[0]?.placement ?? createUnplaceableProbe();
    const attributes = [
      ...valueNodes,
      ...handlers.map((handler) => this.readHandler(handler, placement)),
    ].sort((a, b) => a.span.start - b.span.start);

    // The span leaves out the directives, whose code belongs to their blocks.
    const start = Math.max(tag.span.start, ...directives.map(({ span }) => span.end));
    const tagNode: MarkupNode = {
      category: 'tag',
      span: { start, end: tag.opening.end },
      head: tag.opening,
      omitted: [...directives, ...withCode].map(({ span }) => span),
      depth,
      placement,
      children: attributes.filter(({ span }) => span.start >= start),
    };
    return [...attributes.filter(({ span }) => span.start < start), tagNode, ...content];
  }

  private readHandler({ name, span, value }: VueAttribute, placement: TextProbePlacement): MarkupNode {
    const code = this.findExpression(value, false);
    if (!code) return createUnmeasurableNode(span);
    const role = /^(async\s+)?function\b/.test(sliceSpan(this.text, code)) ? 'listener' : 'statements';
    return { category: 'handler', span, event: name, code: [{ ...code, role }], placement };
  }

  readTemplate(template: VueElement): MarkupNode[] {
    const tag = readVueTag(this.text, template);
    return tag.attributes.length > 0
      ? this.readTag(tag, [], undefined, 0)
      : this.readContent(tag, undefined, 1);
  }
}

export function readVueMarkup(
  text: string,
  { template, otherBlocks, hasFilters }: VueSyntax,
): ComponentMarkup {
  const reader = new VueMarkupReader(text, hasFilters);
  const nodes = [
    ...(template ? reader.readTemplate(template) : []),
    ...otherBlocks.map(createUnmeasurableNode),
  ];
  const inStyles = text.match(/(?<=\bv-bind\()[^)]*/g) ?? [];
  return { nodes, comments: reader.comments, references: [...reader.references, ...inStyles] };
}
