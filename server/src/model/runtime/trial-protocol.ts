// Defines what the runtime reports about a trial: one run of a varied copy of a test, with at most one mutant turned on.
// The Python runtime writes the same keys.
import type { NameValue, Value, ValueArgument } from './value';

/** A trial's name holds its id and its mutant's switch, so that the runtime knows both during the test's set-up. */
export const TRIAL_NAME = /verdict_trial_(\d+)_(\d+)/;

export const formatTrialName = (id: number, mutantSwitch = 0): string =>
  `verdict_trial_${id}_${mutantSwitch}`;

/** How a test reads a value. */
export interface Reading {
  /** Code that is valid at the end of the test. */
  expression: string;
  /** A statement that must come first, such as one that reloads a row from the database. */
  prepare?: string;
  /** What the expression needs imported. */
  needs?: NameValue;
}

export type ObservedValue =
  /** In JavaScript, a status code comes with the path that was requested. */
  | { type: 'value'; value: Value; isStatusCode?: true; path?: string }
  /** With `response`, it is the body of that response, for which the test's class has assertions of its own. */
  | { type: 'text'; text: string; response?: { expression: string; statusCode: number } }
  /** The texts of the elements of a rendered page. */
  | { type: 'shown'; texts: string[] }
  | { type: 'calls'; calls: ValueArgument[][] };

/** Something that a test could assert at its end. */
export type Observation = Reading &
  ObservedValue & {
    /** Lower for what a person would sooner assert. */
    rank: number;
    /** Given if a test may assign to the expression: the statements that then store it. */
    afterAssignment?: string[];
  };

/** An object that the test can name. */
export interface ScopeObject {
  expression: string;
  /** Its class, and the bases of that class. */
  classNames: string[];
  /** The functions that it holds itself, as the result of a hook does. */
  functions?: string[];
}

/** A rendered element that reacts to an event. */
export interface Control {
  /** Code that finds the element. */
  locator: string;
  /** The locator is a method of a Vue Test Utils wrapper, and not a query of Testing Library. */
  isWrapper: boolean;
  event: string;
  /** What a user sees of it. */
  label: string;
  /** The `type` of an input or a button. */
  inputType?: string;
}

/** A way in which the running application leads to a view of the probed file. */
export interface Route {
  /** Its parameters are in braces: `/pets/{id}`. */
  path: string;
  /** In lower case. */
  methods: string[];
  /** The names of the view's function or classes. */
  handlers: string[];
  /** An example of the JSON that it requires. An empty string stands for any text. */
  body?: Value;
}

export interface TrialError {
  step: number;
  type: Value;
  message: string;
  /** The code raised the error on purpose; it did not just fail on an input of the wrong type. */
  isMeant: boolean;
}

export interface TrialRecord {
  id: number;
  /** The probes and switches that the test's set-up and steps reached. */
  hits: number[];
  error?: TrialError;
  /** What it tried and was not allowed to do. It completes "tries to". */
  refused?: string;
  /** It printed a warning, as a framework does for a component that lacks something. */
  warns?: boolean;
  observations: Observation[];
  objects: ScopeObject[];
  controls: Control[];
  /** Only the first trial of a run that finds any has them. */
  routes?: Route[];
}
