// Describes a test that is to be written (`TestDraft`), and the text that a language makes of it
// (`RenderedTest`).
import type { ProjectFiles } from '../../../model/project-files';
import type { RunnerName } from '../../../model/test';
import type { PinnedBehavior } from './test-input';
import type { TestSubject } from './test-subject';
import type { TestTemplate } from './test-template';
import type { TextInsertion } from './text-insertion';

/** The test file that a new test goes into. */
export interface TestFileContext {
  file: string;
  /** The test file whose style is followed: the edited file, or else a nearby one. */
  exampleTest: { file: string; text: string } | undefined;
  project: ProjectFiles;
  runner: RunnerName | undefined;
}

/** What decides how a new test imports the code under test. */
export interface ImportContext extends TestFileContext {
  sourceFile: string;
  subject: TestSubject;
  /** The suite is known to load the source file, so one more import neither fails nor runs anything new. */
  isSourceLoaded: boolean;
  /** The test is run before it is offered, so its imports are known to work. */
  isProven?: boolean;
}

export interface TestDraft extends ImportContext {
  /** Words and code on one line, such as "fits when size == limit". */
  title: string;
  comments: string[];
  /** The error that the code under test raises, as the source names it. */
  throws: string | undefined;
  /** The input and the outcome, where they are known. Without them the test is a skeleton. */
  pin?: PinnedBehavior;
  /** What a skeleton takes from the nearest test of its file. It is placed in that test's class or group. */
  template?: TestTemplate;
}

export interface RenderedTest {
  imports: TextInsertion[];
  test: TextInsertion;
  /** The test's name as its runner reports it, without the enclosing groups. */
  name: string;
}

export const SKELETON_TODO = 'TODO: fill in the inputs and the expected result';
