// Chooses the paths that each need a test of their own. The language server uses this, so it must load no parser.
import { groupBy } from '../../../model/group-by';

/** The way to a place in a function. */
export interface CodePath {
  /** Names the file and the function. */
  place: string;
  /** What must hold on the way, outermost first. */
  conditions: string[];
  /** The offset at which the path ends. */
  start: number;
}

export const getPathKey = ({ place, conditions }: CodePath): string => [place, ...conditions].join('\0');

/** Whether a test that takes `longer` passes the end of `path` on its way. */
function leadsTo(path: CodePath, longer: CodePath): boolean {
  return (
    path.place === longer.place &&
    path.start < longer.start &&
    path.conditions.length < longer.conditions.length &&
    path.conditions.every((condition, index) => condition === longer.conditions[index])
  );
}

/** Groups the items that one test would reach. In each group, the item that lies furthest along the path is first. */
export function groupByPath<T>(items: T[], getPath: (item: T) => CodePath): [T, ...T[]][] {
  const lastFirst = items.toSorted((a, b) => getPath(b).start - getPath(a).start);
  const groups: [T, ...T[]][] = [];
  for (const group of groupBy(lastFirst, (item) => getPathKey(getPath(item))).values()) {
    const longer = groups.findLast(([last]) => leadsTo(getPath(group[0]), getPath(last)));
    if (longer) longer.push(...group);
    else groups.push(group);
  }
  return groups.sort(([a], [b]) => items.indexOf(a) - items.indexOf(b));
}
