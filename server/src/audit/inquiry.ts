import type { AuditFinding } from '../model/audit';
import type { ClassifiedFile } from '../model/change';
import type { TestFile } from './changed-tests';
import type { Edited } from './edited';
import type { Links } from './links';
import type { Modules } from './modules';

/** All that a rule may ask about a change. */
export interface Inquiry {
  files: ClassifiedFile[];
  sources: Edited[];
  tests: TestFile[];
  modules: Modules;
  links: Links;
}

export type Rule = (inquiry: Inquiry) => AuditFinding[] | Promise<AuditFinding[]>;
