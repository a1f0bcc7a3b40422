// Compares the classes of a file with what became of them, to find the members that they lost.
import type { ClassMember } from '../../../languages/shared/removals/removal-support';
import type { AnalyzedFile } from '../analyze-files';
import type { RemovalContext } from './removal-proof';
import type { LocatedClass } from './source-index';

export interface LostMember {
  /** The member on the base. */
  member: ClassMember;
  before: LocatedClass;
  after: LocatedClass;
  /** Set if the name is still there, but a method became a property or a property became a method. */
  replacement?: ClassMember;
  /** Set if the member is that of a former base class. */
  inheritedFrom?: LocatedClass;
}

const hasMember = ({ members }: LocatedClass, name: string): boolean =>
  members.some((member) => member.name === name);

/** The classes that the change adds, under a new name or in another file. */
async function listNewClasses({ sources, base, candidate }: RemovalContext): Promise<LocatedClass[]> {
  const added: LocatedClass[] = [];
  for (const file of sources.filter(({ after, changed }) => after && changed.length > 0)) {
    const oldNames = (file.before ? await base.readClasses(file.basePath) : []).map(
      (old) => old.qualifiedName,
    );
    const classes = await candidate.readClasses(file.path);
    added.push(...classes.filter(({ qualifiedName }) => !oldNames.includes(qualifiedName)));
  }
  return added;
}

/** A class that was renamed keeps half of its members' names, or else is the one new class and has as many members. */
async function findMovedClass(old: LocatedClass, context: RemovalContext): Promise<LocatedClass | undefined> {
  const added = await listNewClasses(context);
  const names = [...new Set(old.members.filter(({ isSpecial }) => !isSpecial).map(({ name }) => name))];
  const countShared = (other: LocatedClass): number => names.filter((name) => hasMember(other, name)).length;
  const [closest] = added.toSorted((a, b) => countShared(b) - countShared(a));
  const isRenamed =
    closest &&
    (countShared(closest) * 2 >= Math.max(names.length, 1) ||
      (added.length === 1 && closest.members.length === old.members.length));
  return added.find(({ name }) => name === old.name) ?? (isRenamed ? closest : undefined);
}

/** The members that the class had from a base class of the project which it no longer has. */
async function findLostInheritedMembers(
  before: LocatedClass,
  after: LocatedClass,
  context: RemovalContext,
): Promise<LostMember[]> {
  const { base, candidate } = context;
  const kept = new Set(after.bases.map(String));
  if (before.bases.every((name) => kept.has(String(name)))) return [];
  const current = (await candidate.findLineage(after)).classes;
  const seen = new Set([...before.members, ...after.members].map(({ name }) => name));
  const lost: LostMember[] = [];
  for (const ancestor of (await base.findLineage(before)).classes.slice(1)) {
    const moved = await findMovedClass(ancestor, context);
    const isKept = current.some((other) => other === moved || other.name === ancestor.name);
    for (const member of ancestor.members) {
      if (!isKept && !seen.has(member.name) && !member.isPrivate)
        lost.push({ member, before, after, inheritedFrom: ancestor });
      seen.add(member.name);
    }
  }
  return lost;
}

function findLostMember(
  member: ClassMember,
  before: LocatedClass,
  after: LocatedClass,
): LostMember | undefined {
  const lost = { member, before, after };
  const current = after.members.filter(({ name }) => name === member.name);
  const countKind = ({ members }: LocatedClass, kind: ClassMember['kind']): number =>
    members.filter((other) => other.name === member.name && other.kind === kind).length;
  if (current.length === 0) return lost;
  if (member.kind === 'assigned') return undefined;
  if (member.kind === 'setter')
    return countKind(after, 'setter') < countKind(before, 'setter') ? lost : undefined;
  // An attribute that is only assigned later on may be read before it is set.
  const isSetLate = current.every(({ kind }) => kind === 'assigned' || kind === 'setter');
  if (isSetLate) return countKind(after, 'assigned') > countKind(before, 'assigned') ? undefined : lost;
  const flipped = { method: 'getter', getter: 'method' }[member.kind as string];
  const replacement =
    countKind(after, member.kind) === 0 ? current.find(({ kind }) => kind === flipped) : undefined;
  return replacement && { ...lost, replacement };
}

/** A class that is gone as a whole has no objects, so the uses of its name are all that matter. */
export async function findLostMembers(file: AnalyzedFile, context: RemovalContext): Promise<LostMember[]> {
  const unmatched = file.after ? [...(await context.candidate.readClasses(file.path))] : [];
  const lost: LostMember[] = [];
  for (const before of await context.base.readClasses(file.basePath)) {
    const index = unmatched.findIndex(({ qualifiedName }) => qualifiedName === before.qualifiedName);
    const after = index >= 0 ? unmatched.splice(index, 1)[0] : await findMovedClass(before, context);
    // A protocol has no objects of its own.
    if (!after || before.isStructural) continue;
    lost.push(...(await findLostInheritedMembers(before, after, context)));
    const seen = new Set<string>();
    for (const member of before.members) {
      const found = seen.has(member.name) ? undefined : findLostMember(member, before, after);
      if (!found) continue;
      seen.add(member.name);
      lost.push(found);
    }
  }
  return lost;
}
