// Reads the statements of a Svelte component's markup from the compiler's syntax tree, and places their probes.
import type { Span } from '../../../model/positions';
import type { SvelteNode } from '../../../model/runtime/component-protocol';
import type { TextProbePlacement } from '../../../model/statement';
import { HIT_PLACEHOLDER } from '../analysis/probe-placement';
import type { ComponentBlock } from './blocks';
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
  wrapSpan,
} from './markup';

interface BlockBody {
  entered: BlockProbe;
  children: MarkupNode[];
}

const toSpan = ({ start, end }: Span): Span => ({ start, end });

const fillsNamedSlot = ({ type, attributes }: SvelteNode): boolean =>
  type === 'SnippetBlock' ||
  (attributes?.some(({ name, type }) => type === 'Attribute' && name === 'slot') ?? false);

/** The expressions of an attribute that can hold a probe. The target of `bind:` and the pattern of `let:` cannot. */
function listAttributeCode({ type, value, expression, end }: SvelteNode): SvelteNode[] {
  if (type === 'Binding' || type === 'Let') return [];
  const parts = Array.isArray(value) ? (value as SvelteNode[]) : [];
  const inTags = parts.flatMap((part) => (part.type === 'MustacheTag' ? (part.expression ?? []) : []));
  // In `class:active`, the name is the expression.
  return expression && expression.end < end ? [expression] : inTags;
}

class SvelteMarkupReader {
  readonly comments: Span[] = [];
  readonly references: string[] = [];

  constructor(private readonly text: string) {}

  readChildren(
    children: SvelteNode[],
    rendered: BlockProbe | ((child: SvelteNode) => BlockProbe),
    depth: number,
  ): MarkupNode[] {
    const content = { start: children[0]?.start ?? 0, end: children.at(-1)?.end ?? 0 };
    const findProbe = typeof rendered === 'function' ? rendered : () => rendered;
    const read = children.map((child) =>
      child.type === 'Text' ? [] : this.readNode(child, findProbe(child), depth),
    );
    const sibling = read.flatMap(([first]) => (first?.placement?.wraps.length ? first.placement : []))[0];
    return children.flatMap((child, index) => {
      if (child.type !== 'Text') return read[index] ?? [];
      const separatesExpressions = [index - 1, index + 1].every(
        (other) => children[other]?.type === 'MustacheTag',
      );
      if (this.isBlank(child) && !separatesExpressions) return [];
      return createTextNode(
        this.text,
        toSpan(child),
        content,
        findProbe(child) ?? sibling ?? this.probeText(child),
        depth,
      );
    });
  }

  /** Svelte 4 makes a text node of each expression, so the text itself becomes the expression where it can. */
  private probeText(node: SvelteNode): TextProbePlacement {
    const visible = trimSpan(this.text, node);
    return /[&`$\\]/.test(sliceSpan(this.text, visible))
      ? insertMarkup(visible.start, `{(${HIT_PLACEHOLDER},'')}`)
      : wrapSpan(visible, `{(${HIT_PLACEHOLDER},\``, '`)}');
  }

  private isBlank(node: SvelteNode): boolean {
    return node.type === 'Comment' || (node.type === 'Text' && sliceSpan(this.text, node).trim() === '');
  }

  /** A `{@const}` runs with its block and renders nothing, where a block of our own would leave a comment in the page. */
  private probeBlock(children: SvelteNode[] = []): BlockProbe {
    const first = children.find((child) => !this.isBlank(child));
    if (!first) return undefined;
    const { start } = trimSpan(this.text, first);
    return insertMarkup(start, `{@const verdict_${start}=${HIT_PLACEHOLDER}}`);
  }

  private readBody({ children = [] }: SvelteNode): BlockBody {
    const entered = this.probeBlock(children);
    return { entered, children: this.readChildren(children, entered, 0) };
  }

  /** Svelte 4 allows no `{@const}` here, so the first node stands for the block. */
  private readPending(block: SvelteNode): BlockBody {
    const children = this.readChildren(block.children ?? [], undefined, 0);
    return { entered: children[0]?.placement, children };
  }

  /** The tag that opens a block. It ends where the content starts. */
  private findOpening(start: number, block: SvelteNode): Span {
    const next = block.children?.[0]?.start ?? block.else?.start ?? block.end;
    return { start, end: this.text.lastIndexOf('}', next - 1) + 1 };
  }

  private readNode(node: SvelteNode, rendered: BlockProbe, depth: number): MarkupNode[] {
    const { type, expression } = node;
    const span = toSpan(node);
    if (node.attributes) return this.readElement(node, rendered, depth);
    if (type === 'Comment') this.comments.push(span);
    if (type === 'Comment' || type === 'DebugTag') return [];
    if (!expression) return [createUnmeasurableNode(span)];
    const placement = rendered ?? createUnplaceableProbe();
    switch (type) {
      case 'MustacheTag':
      case 'RawMustacheTag':
        return [createExpressionNode(span, [expression], depth)];
      case 'ConstTag':
        return [createExpressionNode(span, [expression.right ?? expression], depth)];
      case 'RenderTag': {
        // The tag must hold a bare call, so only the arguments can be probed or mutated.
        this.references.push(sliceSpan(this.text, expression));
        const values = (expression.expression ?? expression).arguments ?? [];
        const code = values.map((value) => ({ ...toSpan(value), role: 'value' as const }));
        return [{ category: 'render', span, depth, code, placement }];
      }
      case 'IfBlock':
        return this.readIf(node, expression, depth);
      case 'EachBlock':
        return this.readEach(node, expression, placement, depth);
      case 'AwaitBlock':
        return this.readAwait(node, expression, depth);
      case 'KeyBlock': {
        const key = createExpressionNode(this.findOpening(node.start, node), [expression], depth);
        return [key, ...this.readChildren(node.children ?? [], rendered, depth + 1)];
      }
      case 'SnippetBlock': {
        const { entered = placement, children } = this.readBody(node);
        return [
          {
            category: 'snippet',
            span,
            head: this.findOpening(node.start, node),
            placement: entered,
            children,
          },
        ];
      }
      default:
        return [createUnmeasurableNode(span)];
    }
  }

  /** A block and its `{:else}` are siblings, so the block's span ends with its own content. */
  private readHeader(
    start: number,
    block: SvelteNode,
    children: MarkupNode[],
  ): Required<Pick<MarkupNode, 'span' | 'head' | 'children'>> {
    const head = this.findOpening(start, block);
    return { span: { start, end: block.children?.at(-1)?.end ?? head.end }, head, children };
  }

  private readElse(block: SvelteNode, children: MarkupNode[]): MarkupNode {
    return {
      category: 'else',
      ...this.readHeader(this.text.lastIndexOf('{', block.start - 1), block, children),
    };
  }

  private readIf(node: SvelteNode, test: SvelteNode, depth: number): MarkupNode[] {
    const start = node.elseif ? this.text.lastIndexOf('{', test.start - 1) : node.start;
    const header = this.readHeader(start, node, this.readBody(node).children);
    const statement = createIfNode(this.text, { ...header, depth }, test);
    const next = node.else?.children?.[0];
    if (next?.elseif && next.expression) return [statement, ...this.readIf(next, next.expression, depth)];
    return node.else ? [statement, this.readElse(node.else, this.readBody(node.else).children)] : [statement];
  }

  /** The list has no probe of its own, since Svelte looks at its syntax to see what a `bind:` in the loop changes. */
  private readEach(
    node: SvelteNode,
    list: SvelteNode,
    placement: TextProbePlacement,
    depth: number,
  ): MarkupNode[] {
    const body = this.readBody(node);
    const fallback = node.else ? this.readBody(node.else) : undefined;
    const name = quoteSpan(this.text, list);
    const loop: MarkupNode = {
      category: 'for',
      ...this.readHeader(node.start, node, body.children),
      depth,
      code: [{ ...toSpan(list), role: 'list' }],
      placement,
      branches: [
        ...createBlockBranch(list, 'loop body', `${name} has an item`, body.entered),
        ...createBlockBranch(list, 'empty', `${name} is empty`, fallback?.entered),
      ],
    };
    return node.else && fallback ? [loop, this.readElse(node.else, fallback.children)] : [loop];
  }

  private readAwait(node: SvelteNode, promise: SvelteNode, depth: number): MarkupNode[] {
    const states = { pending: node.pending, fulfilled: node.then, rejected: node.catch };
    const parts = Object.entries(states).flatMap(([state, block]) =>
      block?.children?.length
        ? {
            state,
            nodes: block.children,
            ...(block === node.pending ? this.readPending(block) : this.readBody(block)),
          }
        : [],
    );
    parts.sort((a, b) => (a.nodes[0]?.start ?? 0) - (b.nodes[0]?.start ?? 0));
    const head = { start: node.start, end: this.text.indexOf('}', promise.end) + 1 };
    const branches = parts.flatMap(({ state, entered }) =>
      createBlockBranch(promise, state, `${quoteSpan(this.text, promise)} is ${state}`, entered),
    );
    // Each clause holds the text between the content before it and its own, such as `{:then value}`.
    let offset = head.end;
    const clauses = parts.map(({ state, nodes, entered, children }): MarkupNode => {
      const opening = trimSpan(this.text, { start: offset, end: nodes[0]?.start ?? offset });
      offset = nodes.at(-1)?.end ?? offset;
      const placement = opening.start < opening.end ? entered : undefined;
      return {
        category: state,
        span: { start: opening.start, end: offset },
        head: opening,
        placement,
        children,
      };
    });
    return [{ ...createExpressionNode(head, [promise], depth), category: 'await', branches }, ...clauses];
  }

  private readElement(node: SvelteNode, inherited: BlockProbe, depth: number): MarkupNode[] {
    const { type, name = '', attributes = [], children = [], tag, expression } = node;
    const isComponent = type === 'InlineComponent';
    const hasBlock = isComponent || type === 'SlotTemplate';
    const entered = hasBlock
      ? this.probeBlock(children.filter((child) => !fillsNamedSlot(child)))
      : undefined;
    // Neither adds anything to the page.
    const attribute =
      isComponent || type === 'Slot'
        ? `{...(${HIT_PLACEHOLDER},{})}`
        : `data-verdict={(${HIT_PLACEHOLDER},undefined)}`;
    const placement =
      inherited ??
      (type === 'SlotTemplate'
        ? (entered ?? createUnplaceableProbe())
        : insertMarkup(node.start + name.length + 1, ` ${attribute}`));

    // The compiler takes `this={…}` out of the attributes.
    const subject = [tag, expression].flatMap((value) =>
      value && typeof value === 'object' && value.type !== 'Literal' ? value : [],
    );
    const withCode = [
      ...subject.map((value) => createExpressionNode(toSpan(value), [value])),
      ...(type === 'Options' ? [] : attributes.flatMap((each) => this.readAttribute(each, placement))),
    ].sort((a, b) => a.span.start - b.span.start);
    const lastPart = Math.max(node.start, ...[...attributes, ...subject].map(({ end }) => end));
    const span = { start: node.start, end: this.text.indexOf('>', lastPart) + 1 };
    this.references.push(name);

    const alwaysRenders = type !== 'Slot' && subject.length === 0;
    const findProbe = (child: SvelteNode): BlockProbe => {
      if (child.type === 'SnippetBlock') return placement;
      if (hasBlock) return fillsNamedSlot(child) ? undefined : entered;
      return alwaysRenders ? placement : undefined;
    };
    const omitted = withCode.map((each) => each.span);
    return [
      { category: 'tag', span, omitted, depth, placement, children: withCode },
      ...this.readChildren(children, findProbe, depth + 1),
    ];
  }

  /** Gives nothing for an attribute that counts as a part of its tag. */
  private readAttribute(node: SvelteNode, placement: TextProbePlacement): MarkupNode[] {
    const { type, name = '' } = node;
    const span = toSpan(node);
    const written = sliceSpan(this.text, span);
    const isShorthand = type === 'Attribute' && written.startsWith('{');
    const code: Span[] = isShorthand
      ? [trimSpan(this.text, { start: span.start + 1, end: span.end - 1 })]
      : listAttributeCode(node);
    const [first, ...rest] = code;
    if (type !== 'Attribute' && type !== 'EventHandler') this.references.push(first ? name : written);
    if (!first) return [];
    const isWholeValue = isShorthand || /^[^=]*=\s*(["']?)\{.*\}\1$/s.test(written);
    if (
      type === 'EventHandler' ||
      (type === 'Attribute' && /^on[a-z]/i.test(name) && isWholeValue && rest.length === 0)
    ) {
      const event = type === 'EventHandler' ? `on:${name}` : name;
      return [
        { category: 'handler', span, event, code: [{ ...toSpan(first), role: 'listener' }], placement },
      ];
    }
    const expression = createExpressionNode(span, [first, ...rest]);
    if (isShorthand) expression.placement?.wraps.push(...wrapSpan(span, `${name}=`, '').wraps);
    return [expression];
  }
}

/** `instance` is the script that runs for each instance of the component, just before its markup. */
export function readSvelteMarkup(
  text: string,
  markup: SvelteNode[],
  instance: ComponentBlock | undefined,
): ComponentMarkup {
  const reader = new SvelteMarkupReader(text);
  const rendered = instance
    ? insertMarkup(instance.end, `\n;${HIT_PLACEHOLDER};`)
    : insertMarkup(text.length, `<script>${HIT_PLACEHOLDER}</script>`);
  const nodes = reader.readChildren(markup, rendered, 0);
  // `$count` reads the store `count`.
  const stores = text.match(/(?<=(?<![\w$])\$)\w+/g) ?? [];
  return { nodes, comments: reader.comments, references: [...reader.references, ...stores] };
}
