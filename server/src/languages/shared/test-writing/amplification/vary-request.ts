// Generates the edits of a step that sends an HTTP request through a test client: its path, query, body, headers and
// method. It knows the clients of Django, Flask and FastAPI, supertest, and `fetch`.
import type { Node } from 'web-tree-sitter';
import { isNullishValue, textValue, type Value } from '../../../../model/runtime/value';
import { getArgumentNodes, getNameChain, getStringContent } from '../../syntax/call-parts';
import { findDescendants, getField, getNodeSpan } from '../../syntax/nodes';
import { createExampleText, findExampleText, UNKNOWN_TEXT } from '../example-text';
import type { ConditionHint } from './condition-hints';
import { appendItem, COSTS, describeValue, type StepEdit, type VariationGuide } from './step-edit';

export const HTTP_METHODS = ['get', 'post', 'put', 'patch', 'delete'];
const HEADER_NAME = /^HTTP_|^[A-Za-z]+(-[A-Za-z]+)+$|^[Aa]uthorization$/;
const CREDENTIAL_ARGUMENT = /^(headers|auth|cookies|HTTP_\w+)=/;
const REQUEST_PART = /^(query|body|params|headers|cookies)$/;
const ROUTE_PARAMETER = /\{[^}]*\}|<[^>]*>|:\w+/g;

const isFetch = (call: Node): boolean =>
  call.type === 'call_expression' && getField(call, 'function')?.text === 'fetch';

function isRequest(call: Node): boolean {
  const [method = '', ...owners] = getNameChain(call).reverse();
  const [url] = getArgumentNodes(call);
  const isOnClient = owners.some((name) => /client|request|agent|^(app|api)$/i.test(name));
  if (isFetch(call)) return url !== undefined;
  return url !== undefined && HTTP_METHODS.includes(method) && (isOnClient || /^\w?["'`]\//.test(url.text));
}

export interface SentRequest {
  /** The code before the method's name, without the dot. */
  client: string;
  /** The arguments that say who sends it. */
  credentials: string[];
}

export function listRequests(root: Node): SentRequest[] {
  return findDescendants(root, ['call'])
    .filter(isRequest)
    .map((call) => ({
      client: `${call.parent?.type === 'await' ? 'await ' : ''}${getField(getField(call, 'function'), 'object')?.text ?? ''}`,
      credentials: getArgumentNodes(call).flatMap(({ text }) => (CREDENTIAL_ARGUMENT.test(text) ? text : [])),
    }));
}

const toText = (value: Value): string => ('value' in value ? String(value.value) : '');

/** A request gives the entries that the code reads by name, its parameters, and the properties of those and of itself. */
function listParameters({ hints, target }: VariationGuide): [ConditionHint, Value, number][] {
  const isGiven = ({ key, owner, isEntry }: ConditionHint): boolean =>
    isEntry === true ||
    REQUEST_PART.test(owner ?? '') ||
    target.parameters.some(({ name }) => name !== 'request' && (name === key || name === owner));
  return (hints.some(isGiven) ? hints.filter(isGiven) : hints).flatMap((hint) =>
    hint.values
      .filter((value) => 'value' in value && !isNullishValue(value))
      // A parameter whose name suggests text gets text: `?user=alice`, not `?user=true`.
      .filter(({ kind }) => kind !== 'boolean' || findExampleText(hint.key) === undefined)
      .slice(0, 5)
      .map((value, index): [ConditionHint, Value, number] => [
        hint,
        value,
        hint.distance + COSTS.added + index / 4 + Number(!hint.isEntry),
      ]),
  );
}

function addToQuery(
  url: Node,
  key: string,
  value: Value,
  guide: VariationGuide,
): Pick<StepEdit, 'span' | 'replacement'> {
  const addition = `${url.text.includes('?') ? '&' : '?'}${encodeURIComponent(key)}=${encodeURIComponent(toText(value))}`;
  const isLiteral = url.type.endsWith('string');
  const offset = url.endIndex - Number(isLiteral);
  return {
    span: { start: offset, end: offset },
    replacement: isLiteral ? addition : ` + ${guide.writeValue(textValue(addition))}`,
  };
}

/** The method and the body are entries of its options, and are varied like any others. */
function varyFetch(call: Node, url: Node, list: Node, guide: VariationGuide): StepEdit[] {
  const [, options] = getArgumentNodes(call);
  const asNames = guide.texts
    .filter((text) => /^\w+$/.test(text))
    .flatMap((key) =>
      ['1', UNKNOWN_TEXT].map((text): [Pick<ConditionHint, 'key'>, Value, number] => [
        { key },
        textValue(text),
        COSTS.unnamedHint,
      ]),
    );
  return [...listParameters(guide), ...asNames].flatMap(([{ key }, value, cost]): StepEdit[] => {
    const rating = { cost, label: describeValue(key, value, guide) };
    if (!HEADER_NAME.test(key)) return [{ ...addToQuery(url, key, value, guide), ...rating }];
    const headers = `headers: ${guide.writeValue({ kind: 'map', entries: [[textValue(key), textValue(toText(value))]] })}`;
    if (!options) return [{ ...appendItem(list, `{ ${headers} }`), ...rating }];
    return options.type === 'object' && !options.text.includes('headers')
      ? [{ ...appendItem(options, headers), ...rating }]
      : [];
  });
}

function varyParameters(call: Node, url: Node, list: Node, guide: VariationGuide): StepEdit[] {
  const isPython = call.type === 'call';
  const hasBody = getArgumentNodes(call).length > 1 || call.parent?.type === 'member_expression';
  const sendsBody = !hasBody && getNameChain(call).at(-1) !== 'get';
  const chain = (method: string) => ({
    span: { start: call.endIndex, end: call.endIndex },
    replacement: `.${method}`,
  });
  return listParameters(guide).flatMap(([{ key }, value, cost]): StepEdit[] => {
    const rating = { cost, label: describeValue(key, value, guide) };
    const [name, text] = [key, toText(value)].map((each) => guide.writeValue(textValue(each)));
    if (HEADER_NAME.test(key)) {
      const argument = key.startsWith('HTTP_') ? `${key}=${text}` : `headers={${name}: ${text}}`;
      if (list.text.includes(`${argument.replace(/=.*/s, '')}=`)) return [];
      return [{ ...(isPython ? appendItem(list, argument) : chain(`set(${name}, ${text})`)), ...rating }];
    }
    const entry = `${isPython ? name : key}: ${guide.writeValue(value)}`;
    const bodies = isPython
      ? ['data', 'json'].map((kind) => appendItem(list, `${kind}={${entry}}`))
      : [chain(`send({ ${entry} })`)];
    const query = addToQuery(url, key, value, guide);
    return [...(sendsBody ? bodies : []), query].map((edit) => ({ ...edit, ...rating }));
  });
}

export const fillInRoute = (route: string): string =>
  route.replace(ROUTE_PARAMETER, (name) => (/id\W*$/i.test(name) ? '1' : createExampleText(name)));

/** Sends the request to the route under test, or for another of the things that the path names. */
function varyPath(literal: Node, guide: VariationGuide): StepEdit[] {
  const path = getStringContent(literal) ?? '';
  const start = literal.endIndex - 1 - path.length;
  const segments = [...path.matchAll(/(?<=[/=])[\w.-]+(?=[/?&]|$)/g)];
  const replace = (
    { index, 0: old }: RegExpExecArray,
    text: string,
    cost: number,
    label?: string,
  ): StepEdit => ({
    span: { start: start + index, end: start + index + old.length },
    replacement: text,
    cost,
    label,
  });
  const routes = guide.texts
    .filter((text) => /^\/[\w/{}<>:.-]*$/.test(text))
    .map((route) => ({
      span: { start, end: start + path.length },
      replacement: fillInRoute(route),
      cost: 1,
      label: `at ${route.replace(/[{}<>]/g, '')}`,
    }));
  const name = guide.target.name;
  const byName = segments
    .slice(-1)
    .flatMap((segment) =>
      [...new Set([name, name.replaceAll('_', '-')])].map((text) =>
        replace(segment, text, COSTS.unnamedHint),
      ),
    );
  const hinted = listParameters(guide).flatMap(([{ key }, value, cost]) =>
    segments
      .filter(
        ({ index, 0: old }) =>
          path.slice(0, index).endsWith(`${key}=`) || (value.kind === 'number' && /^\d+$/.test(old)),
      )
      .map((segment) =>
        replace(segment, encodeURIComponent(toText(value)), cost - 1, describeValue(key, value, guide)),
      ),
  );
  const unknown = segments
    .slice(-2)
    .map((segment) => replace(segment, /^\d+$/.test(segment[0]) ? '999' : UNKNOWN_TEXT, COSTS.unnamedHint));
  return [...routes, ...byName, ...hinted, ...unknown];
}

export function varyRequests(root: Node, guide: VariationGuide): StepEdit[] {
  const requests = findDescendants(root, ['call', 'call_expression']).filter(isRequest);
  const ofCalls = requests.flatMap((call) => {
    const [url] = getArgumentNodes(call);
    const [list, method] = [getField(call, 'arguments'), getField(call, 'function')?.lastNamedChild];
    if (url && list && isFetch(call)) return varyFetch(call, url, list, guide);
    if (!url || !list || !method) return [];
    const hint = guide.hints.find(({ key }) => key === 'method');
    const methods = HTTP_METHODS.filter((other) => other !== method.text).map((other, index) => ({
      span: getNodeSpan(method),
      replacement: other,
      cost: (hint?.distance ?? COSTS.generic) + index / 2,
      label: `on ${other.toUpperCase()}`,
    }));
    return [...varyParameters(call, url, list, guide), ...methods];
  });
  // A path is often put into a variable first. One with an extension may be a file's.
  const paths = findDescendants(root, ['string', 'template_string']).filter((literal) =>
    /^\/(?!tmp|home|etc|usr|var|dev)[^.]*$/.test(getStringContent(literal) ?? ''),
  );
  return [...ofCalls, ...paths.flatMap((literal) => varyPath(literal, guide))];
}
