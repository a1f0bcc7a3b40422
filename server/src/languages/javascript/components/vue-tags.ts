// Takes apart the tags of an element in a Vue template.
import type { Span } from '../../../model/positions';
import type { VueElement } from '../../../model/runtime/component-protocol';

export interface VueAttribute {
  name: string;
  span: Span;
  hasValue: boolean;
  /** The text between the quotes. A value without quotes has no room for a probe. */
  value?: Span;
}

export interface VueTag {
  name: string;
  /** A native element always renders its content. A `<template>` renders nothing of its own. */
  kind: 'native' | 'template' | 'component';
  span: Span;
  end: number;
  opening: Span;
  content: Span;
  attributes: VueAttribute[];
  children: VueElement[];
}

const OPENING_TAG = /<([^\s/>]+)((?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*)>/y;
const ATTRIBUTE = /([^\s=/][^\s=]*?)(?=[\s=]|\/?$)(\s*=\s*(?:"([^"]*)"|'([^']*)'|\S+))?/dg;

/** Common elements only. Any other name may be a component's, which costs no more than a probe of its own in each child. */
const NATIVE_TAGS = new Set(
  `a abbr address article aside audio b blockquote button canvas caption code colgroup dd del details dialog div dl dt em
  fieldset figcaption figure footer form g h1 h2 h3 h4 h5 h6 header i ins kbd label legend li main mark nav ol optgroup
  option p picture pre section select small span strong sub summary sup svg table tbody td text textarea tfoot th thead
  time title tr u ul video`.split(/\s+/),
);

function readAttributes(written: string, offset: number): VueAttribute[] {
  return [...written.matchAll(ATTRIBUTE)].map((match) => {
    const quoted = match.indices?.[3] ?? match.indices?.[4];
    const start = offset + match.index;
    return {
      name: match[1] ?? '',
      span: { start, end: start + match[0].length },
      hasValue: match[2] !== undefined && (!quoted || quoted[0] < quoted[1]),
      value: quoted && { start: offset + quoted[0], end: offset + quoted[1] },
    };
  });
}

export function readVueTag(text: string, { start, end, children }: VueElement): VueTag {
  OPENING_TAG.lastIndex = start;
  const [written = '', name = '', rest = ''] = OPENING_TAG.exec(text) ?? [];
  const opening = { start, end: start + written.length };
  const span = { start, end: Math.max(end, opening.end) };
  const closing = text.lastIndexOf(`</${name}`, span.end - 1);
  const contentEnd = closing >= (children.at(-1)?.end ?? opening.end) ? closing : span.end;
  const attributes = readAttributes(rest, start + 1 + name.length);
  const isNative = NATIVE_TAGS.has(name) && !attributes.some((attribute) => /^:?is$/.test(attribute.name));
  const kind = name === 'template' ? 'template' : isNative ? 'native' : 'component';
  return {
    name,
    kind,
    span,
    end: span.end,
    opening,
    content: { start: opening.end, end: contentEnd },
    attributes,
    children,
  };
}
