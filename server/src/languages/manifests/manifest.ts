// Describes the files in which a project declares its dependencies and settings, so that they can be compared by field.
import type { Dependency } from '../../model/manifest-diff';
import type { LanguageId } from '../../model/test';

/** The value of each field, by its dotted path. */
export type Fields = Record<string, unknown>;

export interface Manifest {
  dependencies: Dependency[];
  /** Without those that `dependencies` were read from. */
  fields: Fields;
}

export interface ManifestFormat {
  language: LanguageId;
  files: RegExp;
  /** Throws if the text is not in this format. */
  read(text: string, file: string): Manifest | Promise<Manifest>;
  /** Matches the fields that have no effect when the project runs. */
  inertFields?: RegExp;
  /** Matches the fields that say how tests run. */
  testFields?: RegExp;
  /** Its entries install nothing, so to remove one removes no package. */
  onlyLimitsVersions?: boolean;
  /** No tool looks for this file by its name, so to delete it is to remove its entries. */
  mayBeDeleted?: boolean;
}

export const toRecord = (value: unknown): Fields => Object(value) as Fields;

/** A table is one field, unless `split` matches its path. */
export function listFields(table: unknown, split: RegExp, prefix = ''): Fields {
  const entries = Object.entries(toRecord(table)).flatMap(([key, value]) => {
    const field = prefix + key;
    return split.test(field)
      ? Object.entries(listFields(value, split, `${field}.`))
      : [[field, value] as const];
  });
  return Object.fromEntries(entries);
}

/** `read` returns nothing for a field that holds no dependencies. */
export function extractDependencies(
  all: Fields,
  read: (field: string, value: unknown) => Manifest | undefined,
): Manifest {
  const parts = Object.entries(all).map(
    ([field, value]): Manifest => read(field, value) ?? { dependencies: [], fields: { [field]: value } },
  );
  return {
    dependencies: parts.flatMap(({ dependencies }) => dependencies),
    fields: Object.fromEntries(parts.flatMap(({ fields }) => Object.entries(fields))),
  };
}
