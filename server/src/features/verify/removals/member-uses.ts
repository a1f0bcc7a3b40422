// Finds the code that may still use a member that a class lost. Such code need not import the class.
import {
  type DottedName,
  INSTANCE,
  type MemberUse,
} from '../../../languages/shared/removals/removal-support';
import type { LostMember } from './class-changes';
import type { Lineage, LocatedClass, SourceIndex } from './source-index';

export interface RemainingUse extends MemberUse {
  file: string;
  /** The syntax shows that the object is of the class that lost the member, or of a subclass. */
  isOnClass: boolean;
}

export interface MemberUsage {
  uses: RemainingUse[];
  /** The other classes that have a member of this name. */
  definers: LocatedClass[];
  /** Something that is not a class of the project has a member of this name. */
  isDefinedElsewhere: boolean;
  isInString: boolean;
}

export const definesMember = ({ members }: LocatedClass, name: string): boolean =>
  members.some((member) => member.name === name && member.kind !== 'setter');

/** The class with its ancestors, and with the other bases of the classes that mix it in. */
export async function findFamily(declaration: LocatedClass, index: SourceIndex): Promise<Lineage> {
  const lineages = [await index.findLineage(declaration)];
  const files = index.listMentioningFiles(declaration.file, [declaration.name]);
  for (const file of await index.filterSourceFiles(files)) {
    for (const other of (await index.readClasses(file)).filter(({ bases }) => bases.length > 1)) {
      const lineage = await index.findLineage(other);
      if (lineage.classes.indexOf(declaration) > 0)
        lineages.push({ ...lineage, classes: lineage.classes.slice(1) });
    }
  }
  return {
    classes: [...new Set(lineages.flatMap(({ classes }) => classes))],
    hasUnknownBase: lineages.some(({ hasUnknownBase }) => hasUnknownBase),
  };
}

/** Whether `name` is a package that is imported whole, as `os` or `os.path`, or a project module that has the member. */
async function isModuleWithMember(
  file: string,
  name: DottedName,
  use: MemberUse,
  index: SourceIndex,
): Promise<boolean> {
  if (name.at(-1) === INSTANCE) return false;
  const definition = await index.resolve(file, [...name, use.name], use.span);
  if (definition) return definition.rest.length === 0;
  return (await index.readImportedNames(file)).some(
    (imported) =>
      imported.local === name[0] &&
      imported.name === undefined &&
      !imported.specifier.startsWith('.') &&
      index.graph.resolveBinding(imported, file).length === 0,
  );
}

async function findReceiverClass(
  file: string,
  { receiver, span }: MemberUse,
  index: SourceIndex,
): Promise<LocatedClass | undefined> {
  if (receiver.kind === 'self' || receiver.kind === 'super') return index.findEnclosingClass(file, span);
  if (receiver.kind !== 'named') return undefined;
  const definition = await index.resolve(file, receiver.name, span);
  return definition?.rest.every((part) => part === INSTANCE) ? index.findClass(definition) : undefined;
}

/** `other` needs syntax that shows that the use is of something else. Without that, a use is `possible`. */
async function classifyUse(
  file: string,
  use: MemberUse,
  { member, after, replacement }: LostMember,
  family: Lineage,
  index: SourceIndex,
): Promise<'other' | 'possible' | 'on-class'> {
  const { receiver, form } = use;
  if (receiver.kind === 'built-in' || (form === 'keyword' && member.kind !== 'field')) return 'other';
  if (replacement && (form === 'call') === (replacement.kind === 'method')) return 'other';
  const owner = await findReceiverClass(file, use, index);
  if (!owner) {
    const isModule = receiver.kind === 'named' && (await isModuleWithMember(file, receiver.name, use, index));
    return form === 'keyword' || isModule ? 'other' : 'possible';
  }
  if (owner.isStructural && owner !== after) return 'possible';
  const classes = (await index.findLineage(owner)).classes.slice(receiver.kind === 'super' ? 1 : 0);
  const provider = classes.find(
    (other) => definesMember(other, use.name) && (replacement ?? other !== after),
  );
  if (provider && provider !== after) return 'other';
  if (classes.includes(after)) return 'on-class';
  return family.classes.includes(owner) && form !== 'keyword' ? 'possible' : 'other';
}

export async function findMemberUsage(
  lost: LostMember,
  family: Lineage,
  index: SourceIndex,
): Promise<MemberUsage> {
  const { name, isPrivate } = lost.member;
  const { after } = lost;
  const usage: MemberUsage = { uses: [], definers: [], isDefinedElsewhere: false, isInString: false };
  const files = isPrivate
    ? [after.file]
    : await index.filterSourceFiles(index.listMentioningFiles(after.file, [name]));
  for (const file of files) {
    const { uses, definedElsewhere, inStrings } = await index.readNameUsage(file, [name]);
    const classes = await index.readClasses(file);
    usage.definers.push(...classes.filter((other) => other !== after && definesMember(other, name)));
    usage.isDefinedElsewhere ||= definedElsewhere.length > 0;
    usage.isInString ||= inStrings.length > 0;
    const unparsed = await index.findUnparsedWord(file, name);
    if (unparsed) {
      usage.uses.push({
        file,
        name,
        span: unparsed,
        receiver: { kind: 'unknown' },
        form: 'read',
        isSilent: true,
        isOnClass: true,
      });
    }
    for (const use of uses) {
      const kind = await classifyUse(file, use, lost, family, index);
      if (kind !== 'other') usage.uses.push({ ...use, file, isOnClass: kind === 'on-class' });
    }
  }
  return usage;
}
