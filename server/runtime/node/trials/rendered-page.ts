// Reads a page that a test has rendered: its texts, its elements' attributes, and the elements that react to events.
import type { Control, Observation } from '../../../src/model/runtime/trial-protocol';

/** The part of the DOM that is used here. The runtime is compiled without the DOM's types. */
export interface DomElement {
  localName: string;
  textContent: string | null;
  firstElementChild: DomElement | null;
  childNodes: Iterable<{ nodeType: number; textContent: string | null }>;
  attributes: Iterable<{ name: string; value: string }>;
  getAttribute(name: string): string | null;
  querySelectorAll(selector: string): Iterable<DomElement>;
  matches(selector: string): boolean;
}

const MAX_ELEMENTS = 150;
const MAX_LABEL_LENGTH = 60;
const TEXT_NODE = 3;
const TEXT_RANK = 1;
const ATTRIBUTE_RANK = 4;
/** The attributes that Testing Library finds an element by, with the query for each. */
const QUERIES_BY_ATTRIBUTE = {
  'aria-label': 'LabelText',
  placeholder: 'PlaceholderText',
  'data-testid': 'TestId',
  title: 'Title',
  alt: 'AltText',
};
const ROLES_BY_TAG: Partial<Record<string, string>> = {
  button: 'button',
  a: 'link',
  select: 'combobox',
  textarea: 'textbox',
};
const DEFAULT_EVENTS: Partial<Record<string, string>> = {
  button: 'click',
  input: 'input',
  textarea: 'input',
  form: 'submit',
};

const DEFAULT_INPUT_TYPES: Partial<Record<string, string>> = {
  input: 'text',
  textarea: 'text',
  button: 'submit',
};

const normalizeSpace = (text: string | null): string => (text ?? '').replace(/\s+/g, ' ').trim();

/** The text that Testing Library matches an element by. */
function getOwnText({ childNodes }: DomElement): string {
  const nodes = [...childNodes].filter(({ nodeType }) => nodeType === TEXT_NODE);
  return normalizeSpace(nodes.map(({ textContent }) => textContent).join(''));
}

/** React, Vue and Svelte each keep an element's handlers in a property of the element. */
function listHandledEvents(element: DomElement): string[] {
  const names = Reflect.ownKeys(element).flatMap((key) => {
    const holdsHandlers = /^__react(Props|EventHandlers)|_vei/.test(String(key));
    return holdsHandlers
      ? Object.keys(Object(Reflect.get(element, key)) as object)
      : String(key).replace(/^__(?!vnode)(?=[a-z]+$)/, 'on');
  });
  const events = names.flatMap((name) => /^on([A-Za-z]+)$/.exec(name)?.[1] ?? []);
  const fallback = DEFAULT_EVENTS[element.localName];
  if (events.length === 0) return fallback ? [fallback] : [];
  return events.map((event) => event.charAt(0).toLowerCase() + event.slice(1));
}

function getRole(element: DomElement): string | undefined {
  const type = element.getAttribute('type') ?? 'text';
  const ofInput = /^(checkbox|radio)$/.test(type) ? type : 'textbox';
  return (
    element.getAttribute('role') ??
    (element.localName === 'input' ? ofInput : ROLES_BY_TAG[element.localName])
  );
}

export class RenderedPage {
  private readonly elements: DomElement[];

  /** `expression` names `root` in the test, or with `isWrapper` the Vue Test Utils wrapper around it. */
  constructor(
    private readonly root: DomElement,
    private readonly expression: string,
    private readonly style: { quote: string; hasScreen: boolean },
    private readonly isWrapper = false,
  ) {
    const all = [...(isWrapper ? [root] : []), ...root.querySelectorAll('*')];
    this.elements = all
      .filter(({ localName }) => !/^(script|style|path)$/.test(localName))
      .slice(0, MAX_ELEMENTS);
  }

  observe(): Observation[] {
    const { expression, elements, isWrapper } = this;
    const texts: Observation =
      this.style.hasScreen && !isWrapper
        ? {
            expression: 'screen',
            rank: TEXT_RANK,
            type: 'shown',
            texts: elements.map(getOwnText).filter(Boolean),
          }
        : {
            expression: `${expression}.${isWrapper ? 'text()' : 'textContent'}`,
            rank: TEXT_RANK,
            type: 'text',
            text: isWrapper ? (this.root.textContent ?? '').trim() : (this.root.textContent ?? ''),
          };
    const attributes = elements.flatMap((element) =>
      [...element.attributes]
        .filter(({ name }) => !/^(data-v-|id$)/.test(name))
        .map(({ name, value }): Observation => {
          const read = isWrapper ? 'attributes' : 'getAttribute';
          return {
            expression: `${this.locate(element).replace(/(?<=querySelector.*)$/, '?')}.${read}(${this.quote(name)})`,
            rank: ATTRIBUTE_RANK,
            type: 'text',
            text: value,
          };
        }),
    );
    return [texts, ...attributes];
  }

  listControls(): Control[] {
    if (!this.isWrapper && !this.style.hasScreen) return [];
    return this.elements.flatMap((element) => {
      const label = this.findLabel(element)?.text ?? element.localName;
      const locator = this.locate(element);
      return listHandledEvents(element).map((event) => ({
        locator,
        isWrapper: this.isWrapper,
        event,
        label,
        inputType: element.getAttribute('type') ?? DEFAULT_INPUT_TYPES[element.localName],
      }));
    });
  }

  private quote(text: string): string {
    const { quote } = this.style;
    return quote + text.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`) + quote;
  }

  private findLabel(element: DomElement): { query: string; text: string } | undefined {
    const labels = Object.entries(QUERIES_BY_ATTRIBUTE).map(([name, query]) => ({
      query,
      text: normalizeSpace(element.getAttribute(name)),
    }));
    return [...labels, { query: 'Text', text: getOwnText(element) }].find(
      ({ text }) => text && text.length <= MAX_LABEL_LENGTH,
    );
  }

  private locate(element: DomElement): string {
    return (
      (this.style.hasScreen && !this.isWrapper ? this.locateAsUser(element) : undefined) ??
      this.locateBySelector(element)
    );
  }

  /** By its role if no other element has that, since its text may be what a test is about. */
  private locateAsUser(element: DomElement): string | undefined {
    const query = (by: string, argument: string, matching: DomElement[]): string =>
      matching.length === 1
        ? `screen.getBy${by}(${this.quote(argument)})`
        : `screen.getAllBy${by}(${this.quote(argument)})[${matching.indexOf(element)}]`;
    const role = getRole(element);
    const withRole = this.elements.filter((other) => getRole(other) === role);
    const label = role && withRole.length === 1 ? undefined : this.findLabel(element);
    if (!label) return role && query('Role', role, withRole);
    const hasLabel = (other: DomElement): boolean =>
      JSON.stringify(this.findLabel(other)) === JSON.stringify(label);
    return query(label.query, label.text, this.elements.filter(hasLabel));
  }

  private locateBySelector(element: DomElement): string {
    const { expression, isWrapper } = this;
    const matching = this.elements.filter((other) => other.matches(element.localName));
    const [one, all] = isWrapper ? ['find', 'findAll'] : ['querySelector', 'querySelectorAll'];
    const index = matching.indexOf(element);
    const tag = this.quote(element.localName);
    return index === 0 ? `${expression}.${one}(${tag})` : `${expression}.${all}(${tag})[${index}]`;
  }
}
