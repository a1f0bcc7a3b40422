// The names of tox's environments are made of factors, as in `py312-django52`.

const PYTHON_FACTOR = /^(py(py)?\d[\d.]*t?|pypy|\d\.\d+t?)$/;

/** `py{311,312}-a, b` gives `py311-a`, `py312-a` and `b`. */
export function expandFactors(text: string): string[] {
  const expandName = (name: string): string[] => {
    const [group, content = ''] = /\{([^{}]*)\}/.exec(name) ?? [];
    if (group === undefined) return [name];
    const choices = content.split(',').flatMap((choice) => {
      const [, first, last] = (/^(\d+)-(\d+)$/.exec(choice) ?? []).map(Number);
      if (first === undefined || last === undefined) return choice;
      return Array.from({ length: Math.min(last - first + 1, 50) }, (_, index) => String(first + index));
    });
    return choices.flatMap((choice) => expandName(name.replace(group, () => choice)));
  };
  const names = text.match(/(\{[^{}]*\}|[^,\n{])+/g) ?? [];
  return names.flatMap((name) => expandName(name.replace(/\s/g, ''))).filter(Boolean);
}

/** `condition` is what stands before the colon of a line, such as `py312-!cov, lint`. */
export function matchesFactors(condition: string, environment: string): boolean {
  const factors = [...environment.split('-'), process.platform];
  return expandFactors(condition).some((alternative) =>
    alternative
      .split('-')
      .every((factor) => factors.includes(factor.replace(/^!/, '')) !== factor.startsWith('!')),
  );
}

/** Keeps the environments of one Python: `version` if it is listed, and else the last CPython that is. */
export function selectEnvironments(names: string[], version: string): string[] {
  const findPython = (name: string): string | undefined =>
    name.split('-').find((factor) => PYTHON_FACTOR.test(factor));
  const toDigits = (text: string): string => text.replace(/^py|\./g, '');
  const listed = names.flatMap((name) => findPython(name) ?? []);
  const own = toDigits(version.split('.').slice(0, 2).join('.'));
  const chosen =
    listed.find((factor) => toDigits(factor) === own) ??
    listed.findLast((factor) => !factor.startsWith('pypy')) ??
    listed[0];
  // What is listed for another Python alone, such as `py39-doctests`, is still part of the suite.
  const withoutPython = (name: string): string =>
    name.replace(findPython(name) ?? '', '').replace(/[\d.]+/g, '');
  const selected = names.filter((name) => (findPython(name) ?? chosen) === chosen);
  const covered = new Set(selected.map(withoutPython));
  const others = names.filter(
    (name) => !covered.has(withoutPython(name)) && covered.add(withoutPython(name)),
  );
  return [...new Set([...selected, ...others])];
}
