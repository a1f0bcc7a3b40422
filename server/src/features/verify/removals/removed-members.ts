// Decides what must be shown for a method or an attribute that a class lost. One that overrode something must have been
// used on the base, and code that may still use it must run with the change.
import { hashStatement } from '../../../languages/shared/analysis/align-statements';
import { containsSpan, type Span } from '../../../model/positions';
import { flattenStatements, type Statement } from '../../../model/statement';
import { escapeRegExp } from '../../../model/strings';
import { isAuxiliaryPath, looksLikeTest } from '../../../workspace/files/path-patterns';
import type { AnalyzedFile } from '../analyze-files';
import { spanRunsOnlyIfTaken } from '../coverage/coverage-sites';
import { findLostMembers, type LostMember } from './class-changes';
import {
  definesMember,
  findFamily,
  findMemberUsage,
  type MemberUsage,
  type RemainingUse,
} from './member-uses';
import {
  createUnprovableRemoval,
  type ProbeSite,
  quoteBaseCode,
  type Removal,
  type RemovalContext,
  type RemovalRequirement,
  requireStatementsRan,
  wasMoved,
} from './removal-proof';
import { type Lineage, listEnclosingStatements, type LocatedClass, type SourceIndex } from './source-index';

const TEMPLATE_FILE = /\.(html?|jinja2?|j2|njk|hbs|handlebars|ejs|pug|vue|svelte|astro)$/;

async function findStatement(file: string, span: Span, index: SourceIndex): Promise<Statement | undefined> {
  const { statements } = (await index.readOutline(file)).outline;
  return listEnclosingStatements(statements, span).findLast(({ placement }) => placement);
}

/** The probe of the innermost branch or statement that holds the use. */
export async function findUseSite(
  { file, span }: Pick<RemainingUse, 'file' | 'span'>,
  index: SourceIndex,
): Promise<ProbeSite[]> {
  const statement = await findStatement(file, span, index);
  const [branch] = (statement?.branches ?? [])
    .filter((other) => spanRunsOnlyIfTaken(other) && containsSpan(other.span, span))
    .sort((a, b) => b.span.start - a.span.start || a.span.end - b.span.end);
  const placement = (branch ?? statement)?.placement;
  return placement ? [{ file, placement }] : [];
}

/** Templates are not parsed, so their text is searched. */
function findUsingTemplate(name: string, index: SourceIndex): string | undefined {
  const access = new RegExp(`[\\w)\\]]\\.${escapeRegExp(name)}\\b`);
  return index.tree.paths.find(
    (file) =>
      TEMPLATE_FILE.test(file) &&
      !isAuxiliaryPath(file) &&
      !looksLikeTest(file) &&
      access.test(index.readText(file)),
  );
}

class MemberRemovalCheck {
  private readonly name: string;
  /** The ancestor whose member takes the place of the lost one. */
  private readonly provider: LocatedClass | undefined;

  constructor(
    private readonly file: AnalyzedFile,
    private readonly lost: LostMember,
    private readonly lineage: Lineage,
    private readonly family: Lineage,
    private readonly usage: MemberUsage,
    private readonly context: RemovalContext,
  ) {
    this.name = lost.member.name;
    this.provider = lineage.classes.slice(1).find((other) => definesMember(other, this.name));
  }

  async listRemovals(): Promise<Removal[]> {
    const { member, replacement, inheritedFrom } = this.lost;
    if (inheritedFrom) return this.checkInheritedMember(inheritedFrom);
    if (replacement)
      return [await this.requireUsesRun(`is now a ${replacement.kind === 'method' ? 'method' : 'property'}`)];
    const statement = await findStatement(this.file.basePath, member.span, this.context.base);
    const own = statement?.binding?.names.includes(this.name) ? statement : undefined;
    // An assignment does not name the setter that it calls.
    if (own && member.kind === 'setter') return [requireStatementsRan(this.file, flattenStatements([own]))];
    const isInherited = this.provider !== undefined || (await this.callsInheritedMember());
    return [
      ...(own && member.kind !== 'field' ? await this.checkMethod(own) : []),
      ...(statement && member.kind === 'field' ? await this.checkField(statement) : []),
      ...(isInherited ? [] : [await this.requireUsesRun('was removed')]),
    ];
  }

  /** A member of a former base class that hid another one must have been used. Any other must not be needed. */
  private async checkInheritedMember(ancestor: LocatedClass): Promise<Removal[]> {
    const { file, name } = this;
    const { member, before } = this.lost;
    const statement = await findStatement(ancestor.file, member.span, this.context.base);
    const placement = member.probes?.read ?? statement?.placement;
    const mayOverride = this.provider ?? member.isSpecial ?? false;
    const removals = this.provider ? [] : [await this.requireUsesRun('is no longer inherited')];
    if (!placement || !(mayOverride || (this.lineage.hasUnknownBase && member.kind === 'method')))
      return removals;
    const message = `\`${before.name}\` no longer inherits \`${ancestor.name}.${name}\`, and no test used that before the change. Review that by hand, or first commit a test that uses it.`;
    const requirement = { offset: before.span.start, sites: [{ file: ancestor.file, placement }], message };
    return [{ file, version: 'base', requirements: [requirement] }, ...removals];
  }

  /** A method that calls `super().name` shows that a base class has the name. */
  private async callsInheritedMember(): Promise<boolean> {
    if (!this.lineage.hasUnknownBase) return false;
    const { uses } = await this.context.base.readNameUsage(this.file.basePath, [this.name]);
    return uses.some(
      ({ receiver, span }) => receiver.kind === 'super' && containsSpan(this.lost.member.span, span),
    );
  }

  private get overridesProjectMember(): boolean {
    const { after, member } = this.lost;
    return (
      !member.isPrivate &&
      this.family.classes.some((other) => other !== after && definesMember(other, this.name))
    );
  }

  /** Whether a class of the family looks members up by a name that it builds, as a visitor does. */
  private async isLookedUpByName(): Promise<boolean> {
    const { classes } = this.family;
    for (const file of new Set(classes.map((other) => other.file))) {
      const { computedUses } = await this.context.candidate.readNameUsage(file, []);
      const isOnFamily = (span: Span): boolean =>
        classes.some((other) => other.file === file && containsSpan(other.span, span));
      const matches = computedUses.some(
        ({ prefix, receiver, span }) =>
          this.name.startsWith(prefix) && (prefix !== '' || (receiver.kind === 'self' && isOnFamily(span))),
      );
      if (matches) return true;
    }
    return false;
  }

  private async wasMovedToProvider(statement: Statement): Promise<boolean> {
    const member = this.provider?.members.find(({ name }) => name === this.name);
    if (!this.provider || !member) return false;
    const moved = await findStatement(this.provider.file, member.span, this.context.candidate);
    return moved !== undefined && hashStatement(moved) === hashStatement(statement);
  }

  /** Whether the class has the same body under a new name. */
  private async wasRenamed({ children }: Statement): Promise<boolean> {
    const { before, after } = this.lost;
    const body = children.map(hashStatement).join();
    for (const { span } of after.members.filter(
      ({ name, kind }) => kind === 'method' && !definesMember(before, name),
    )) {
      const added = await findStatement(after.file, span, this.context.candidate);
      if (added?.children.map(hashStatement).join() === body) return true;
    }
    return false;
  }

  private async checkMethod(definition: Statement): Promise<Removal[]> {
    const { file, name, provider, usage, lost } = this;
    if (await this.wasMovedToProvider(definition)) return [];
    const related = lost.member.isPrivate ? undefined : (provider ?? (await this.findDefiningSubclass()));
    if (related && (await this.wasRenamed(definition))) {
      const message = `\`${name}\` was renamed here, but not in \`${related.name}\`, so the one no longer overrides the other. Rename both, or review that by hand.`;
      return [createUnprovableRemoval(file, definition.span.start, message)];
    }
    const statements = flattenStatements([definition]);
    const mayOverride =
      this.overridesProjectMember ||
      lost.member.isSpecial ||
      (this.family.hasUnknownBase && !lost.member.isPrivate);
    const mayBeCalled =
      !wasMoved(statements, this.context) &&
      (usage.uses.length > 0 || usage.isInString || (await this.isLookedUpByName()));
    return mayOverride || mayBeCalled ? [requireStatementsRan(file, statements)] : [];
  }

  /** The assignment runs when the class is created, which shows nothing about the value. A test must have read it. */
  private async checkField(statement: Statement): Promise<Removal[]> {
    const { file, family } = this;
    const { probes, span, isSpecial, isPrivate } = this.lost.member;
    const overrides = this.overridesProjectMember || isSpecial;
    if (!overrides && (!family.hasUnknownBase || isPrivate)) return [];
    if (statement.exclusionLine !== undefined || (await this.wasMovedToProvider(statement))) return [];
    if (!statement.binding?.names.includes(this.name) && !probes) return [];
    if (!probes) return overrides ? [requireStatementsRan(file, flattenStatements([statement]))] : [];
    const placements = overrides ? [probes.read] : [probes.read, probes.notInherited];
    const message = `${quoteBaseCode(file, span)} was removed here. It may override an attribute, and no test read it before the change. Review that by hand, or first commit a test that reads it.`;
    const sites = placements.map((placement) => ({ file: file.basePath, placement }));
    return [{ file, version: 'base', requirements: [{ offset: span.start, sites, message }] }];
  }

  private async requireUsesRun(event: string): Promise<Removal> {
    const { file, name, usage, context } = this;
    const offset = (this.lost.inheritedFrom ? this.lost.before : this.lost.member).span.start;
    const isUnique = usage.definers.length === 0 && !usage.isDefinedElsewhere;
    const mayBeInherited = this.lineage.hasUnknownBase;
    const requirements: RemovalRequirement[] = [];
    for (const use of usage.uses) {
      const { lines } = await context.candidate.readOutline(use.file);
      const place = `${use.file}:${lines.toPosition(use.span.start).line}`;
      // A use that cannot fail proves nothing by running, unless something else may have the member.
      const isCertain =
        use.isSilent &&
        (isUnique || (use.isOnClass && !mayBeInherited && !(await this.findDefiningSubclass())));
      requirements.push({
        offset,
        sites: isCertain ? [] : await findUseSite(use, context.candidate),
        hint: `update ${isCertain ? '' : 'or test '}the use of \`${name}\` in ${place}`,
        message:
          isCertain || (use.isOnClass && !mayBeInherited)
            ? `\`${name}\` ${event}, but ${place} still uses it.`
            : `\`${name}\` ${event}, but ${place} may still use it, and no test runs that code. Update it, or add a test that runs it.`,
      });
    }
    const template =
      isUnique && !this.lost.replacement ? findUsingTemplate(name, context.candidate) : undefined;
    if (template)
      requirements.push({
        offset,
        sites: [],
        message: `\`${name}\` ${event}, but ${template} still names it.`,
        hint: `update the use of \`${name}\` in ${template}`,
      });
    return { file, version: 'candidate', requirements };
  }

  private async findDefiningSubclass(): Promise<LocatedClass | undefined> {
    for (const definer of this.usage.definers) {
      if ((await this.context.candidate.findLineage(definer)).classes.includes(this.lost.after))
        return definer;
    }
    return undefined;
  }
}

export async function findRemovedMembers(file: AnalyzedFile, context: RemovalContext): Promise<Removal[]> {
  const { candidate } = context;
  const families = new Map<LocatedClass, Lineage>();
  const removals: Removal[] = [];
  for (const lost of await findLostMembers(file, context)) {
    const lineage = await candidate.findLineage(lost.after);
    const family = families.get(lost.after) ?? (await findFamily(lost.after, candidate));
    families.set(lost.after, family);
    const usage = await findMemberUsage(lost, family, candidate);
    removals.push(
      ...(await new MemberRemovalCheck(file, lost, lineage, family, usage, context).listRemovals()),
    );
  }
  return removals;
}
