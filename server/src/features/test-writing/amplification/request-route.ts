// Makes a variant send a request to a view that no test reaches, by a route that the running application reported.
import { querySyntax } from '../../../languages/registry';
import type { StepWriter } from '../../../languages/shared/test-writing/amplification/amplification-support';
import {
  listRequests,
  type SentRequest,
} from '../../../languages/shared/test-writing/amplification/vary-request';
import type { ConditionHint } from '../../../languages/shared/test-writing/amplification/condition-hints';
import { createExampleText, UNKNOWN_TEXT } from '../../../languages/shared/test-writing/example-text';
import { groupBy } from '../../../model/group-by';
import type { Route, TrialRecord } from '../../../model/runtime/trial-protocol';
import { textValue, type Value } from '../../../model/runtime/value';
import { normalizeName } from './call-target';
import { type Candidate, withSyntax } from './choose-seeds';
import type { AmplificationGoal } from './plan-amplification';
import { appendSteps, getLastName, toParsableCode, type Variation } from './edit-steps';

const MAX_ROUTES = 3;
const MAX_PATHS = 3;
const MAX_CREDENTIALS = 3;
const ID_NAME = /(^|_)(id|pk)$/;
const ID_VARIABLE = /^(\w+_)?(u?id|uuid|key|slug)$/;
const APPLICATION_CLASS = /^(Flask|Starlette|(Test)?Client)$/;
const PATH_PARAMETER = /\{(\w+)\}/g;

/** The expressions of the test that may stand for a part of the path, the likeliest first. */
function listParameterValues(name: string, { observations, objects }: TrialRecord): string[] {
  const isOfApplication = (expression: string): boolean =>
    objects.some(
      (each) =>
        expression.startsWith(`${each.expression}.`) &&
        each.classNames.some((className) => APPLICATION_CLASS.test(className)),
    );
  const named = observations
    .map(({ expression }) => expression)
    .filter(
      (expression) =>
        normalizeName(getLastName(expression)) === normalizeName(name) && !isOfApplication(expression),
    );
  const rows = ID_NAME.test(name) ? objects.filter(({ classNames }) => classNames.includes('Model')) : [];
  const isNamedRow = ({ classNames }: (typeof rows)[number]): number =>
    Number(normalizeName(name).startsWith(normalizeName(classNames[0] ?? '')));
  const keys = rows
    .toSorted((a, b) => isNamedRow(b) - isNamedRow(a))
    .map(({ expression }) => `${expression}.pk`);
  const ids = observations.flatMap(({ type, expression }) =>
    type === 'text' && ID_VARIABLE.test(expression) ? expression : [],
  );
  // A name such as `code` is often a field of several rows, and the last that a test makes is the most specific.
  return [...named.toReversed().sort((a, b) => a.split('.').length - b.split('.').length), ...keys, ...ids];
}

function selectRoutes(routes: Route[], goal: AmplificationGoal): { selected: Route[]; isOwn: boolean } {
  const own = routes.filter(({ handlers }) => handlers.includes(goal.target.subject.name ?? ''));
  return { selected: (own.length > 0 ? own : routes).slice(0, MAX_ROUTES), isOwn: own.length > 0 };
}

/** Whether a test has something for each parameter in the path of a route to the goal. */
export function hasValuesForRoute(
  routes: Route[],
  record: TrialRecord | undefined,
  goal: AmplificationGoal,
): boolean {
  return selectRoutes(routes, goal).selected.some(({ path }) => {
    const names = [...path.matchAll(PATH_PARAMETER)].map(([, name = '']) => name);
    return record && names.length > 0 && names.every((name) => listParameterValues(name, record).length > 0);
  });
}

function listPaths({ path }: Route, record: TrialRecord): string[] {
  const paths = Array.from({ length: MAX_PATHS + 1 }, (_, index) =>
    path.replace(PATH_PARAMETER, (_match, name: string) => {
      const code =
        index < MAX_PATHS
          ? listParameterValues(name, record)
              .slice(0, index + 1)
              .at(-1)
          : undefined;
      return code ? `{${code}}` : ID_NAME.test(name) ? '1' : UNKNOWN_TEXT;
    }),
  );
  return [...new Set(paths)];
}

function collectEntries(hints: ConditionHint[]): [Value, Value][] {
  const entries = new Map<string, Value>();
  for (const { key, isEntry, values } of hints) {
    const value = values.find(({ kind }) => kind === 'text' || kind === 'number');
    if (isEntry && value && /^[a-z]\w*$/.test(key) && !entries.has(key)) entries.set(key, value);
  }
  return [...entries].map(([key, value]) => [textValue(key), value]);
}

function fillInTexts(value: Value, name: string): Value {
  if (value.kind === 'text' && value.value === '') return textValue(createExampleText(name));
  if (value.kind !== 'map') return value;
  return {
    ...value,
    entries: value.entries.map(([key, part]) => [
      key,
      fillInTexts(part, key.kind === 'text' ? key.value : name),
    ]),
  };
}

/** No data, the entries that the conditions on the way read, and all that the view reads: as a form and as JSON. */
function listDataArguments(
  method: string,
  { body }: Route,
  { guide: { hints } }: AmplificationGoal,
  writer: StepWriter,
): string[][] {
  if (body) return [[`json=${writer.writeValue(fillInTexts(body, 'text'))}`]];
  const bodies = [hints.filter(({ distance }) => distance < 2), hints]
    .map(collectEntries)
    .filter(({ length }) => length > 0 && method !== 'get')
    .map((entries) => writer.writeValue({ kind: 'map', entries }));
  return [[], ...bodies.flatMap((code) => [[`data=${code}`], [`json=${code}`]])];
}

/** The variant's last request, or else the client that it has in scope. */
async function findLastRequest(
  parent: Candidate,
  { objects }: TrialRecord,
): Promise<(SentRequest & { index: number }) | undefined> {
  for (const [index, step] of [...parent.steps.entries()].reverse()) {
    const request = await querySyntax(parent.file.context.file, toParsableCode(step), (_language, root) =>
      listRequests(root).at(0),
    );
    if (request) return { ...request, index };
  }
  const client = objects.find(({ classNames }) => classNames.some((name) => /^(Test)?Client$/.test(name)));
  return client && { client: client.expression, credentials: [], index: parent.steps.length };
}

/** The variant's own, then those that its file sends most often. */
async function listCredentials({ file }: Candidate, own: string[]): Promise<string[][]> {
  const requests = await withSyntax(file, ({ root }) => listRequests(root));
  const usual = [...groupBy(requests, ({ credentials }) => credentials.join()).values()]
    .sort((a, b) => b.length - a.length)
    .map(([{ credentials }]) => credentials)
    .filter((credentials) => credentials.length > 0 && credentials.join() !== own.join());
  return [own, ...usual.slice(0, MAX_CREDENTIALS)];
}

/** The method and the first arguments of each request that may reach the goal, the likeliest first. */
function listCalls(
  routes: Route[],
  record: TrialRecord,
  goal: AmplificationGoal,
  writer: StepWriter,
): { method: string; args: string[]; cost: number }[] {
  const { member = '' } = goal.target.subject;
  const { selected, isOwn } = selectRoutes(routes, goal);
  return selected.flatMap((route) =>
    (route.methods.includes(member) ? [member] : route.methods).flatMap((method) =>
      listPaths(route, record).flatMap((path, rank) =>
        listDataArguments(method, route, goal, writer).map((data) => ({
          method,
          args: [writer.writePath?.(path) ?? '', ...data],
          cost: rank / 4 - Number(isOwn),
        })),
      ),
    ),
  );
}

/** The request takes the place of the variant's last one, or follows it, since that may create what it needs. */
export async function listRouteRequests(
  parent: Candidate,
  record: TrialRecord,
  routes: Route[],
  goal: AmplificationGoal,
  writer: StepWriter,
): Promise<Variation[]> {
  const last = routes.length > 0 ? await findLastRequest(parent, record) : undefined;
  if (!last) return [];
  const replaced = parent.steps[last.index];
  const starts = replaced
    ? [{ ...parent, steps: parent.steps.slice(0, last.index), indentation: replaced.indentation }, parent]
    : [parent];
  const credentialLists = await listCredentials(parent, last.credentials);
  const binding = replaced?.binding ?? 'response';

  return listCalls(routes, record, goal, writer).flatMap(({ method, args, cost }) =>
    credentialLists.flatMap((credentials, rank) => {
      const code = `${last.client}.${method}(${[...args, ...credentials].join(', ')})`;
      return starts.map((start, index) => ({
        candidate: {
          ...appendSteps(start, [{ kind: 'expression', code, binding }]),
          base: parent.base ?? parent,
          labels: [],
        },
        cost: cost + (rank + index) / 4,
      }));
    }),
  );
}
