// Describes how a language queries a project's interpreter. The caller supplies it, since languages/ does no I/O.
import type { Position } from '../../model/positions';

export interface QueryableInterpreter {
  version: string;
  query(request: { sources?: [name: string, base64: string][]; modules?: string[] }): Promise<{
    /** The syntax error of each of `sources`. */
    faults: ((Position & { message: string }) | null)[];
    /** Those of `modules` that are not installed. */
    missing: string[];
  }>;
}

/** Finds the interpreter of the project that holds `file`. */
export type InterpreterLookup = (file: string) => Promise<QueryableInterpreter | undefined>;

/** Groups items by the interpreter of their file's project. Items without an interpreter are left out. */
export async function groupByInterpreter<T extends { file: string }>(
  items: T[],
  findInterpreter: InterpreterLookup,
): Promise<Map<QueryableInterpreter, T[]>> {
  const groups = new Map<QueryableInterpreter, T[]>();
  for (const item of items) {
    const interpreter = await findInterpreter(item.file);
    if (interpreter) groups.set(interpreter, [...(groups.get(interpreter) ?? []), item]);
  }
  return groups;
}
