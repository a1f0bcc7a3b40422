// What the Python runtime reports from its hooks in template engines, Django's migrations and SQLAlchemy.

/** The delimiters of a template. Only Jinja lets a project choose them. */
export interface TemplateSyntax {
  engine: 'Django' | 'Jinja';
  block: [start: string, end: string];
  variable: [start: string, end: string];
  comment: [start: string, end: string];
  lineStatement?: string | null;
  lineComment?: string | null;
}

/** An engine compiled a file of the project, or tried to. The optional keys are given only for a file with probes. */
export interface TemplateEvent {
  event: 'template';
  file: string;
  syntax: TemplateSyntax;
  /** The line where the code of each tag and expression starts. Missing if no probe could be placed. */
  tagLines?: number[];
  /** The sites that got a probe. */
  sites?: string[];
  /** Why the engine refused the file. */
  error?: string;
}

/** One migration operation that `makemigrations` would write, or another reason for which it would fail. */
export interface MissingMigration {
  description: string;
  /** Differs between operations that have the same description and other arguments. */
  id: string;
  /** Two migrations both claim to be the latest. */
  isConflict?: boolean;
}

export type FrameworkEvent =
  | TemplateEvent
  | { event: 'empty-table'; file: string; table: string }
  /** A Django command that prepares the tests was stopped before it reached outside the isolated copy. */
  | { event: 'step-stopped'; command: string; reason: string }
  | { event: 'django-setup'; isInTest: boolean }
  | { event: 'makemigrations'; missing: MissingMigration[]; error?: string };

/** With this variable set, a process runs `makemigrations --check` as soon as Django is set up, and exits. */
export const MAKEMIGRATIONS_VARIABLE = 'VERDICT_MAKEMIGRATIONS';

/** The sites of a template. Its tags and expressions are numbered from 1, and 0 is the start of the file. */
export const TEMPLATE_SITES = {
  before: (tag: number): string => `before ${tag}`,
  /** After a tag that opens a block, this is the start of the block's body. */
  after: (tag: number): string => `after ${tag}`,
  /** `index` counts the conditions within the tag, from 0. */
  outcome: (tag: number, index: number, outcome: boolean): string => `${String(outcome)} ${tag} ${index}`,
};

export const MIGRATION_SITES = {
  applied: 'applied',
  /** The migration queried this table while it held rows. */
  rows: (table: string): string => `rows ${table}`,
};

/** The name under which a hit of a site is reported. */
export function formatSiteHit(file: string, site: string): string {
  return `${file}#${site}`;
}
