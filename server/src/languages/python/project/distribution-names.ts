// Guesses from their names which distribution provides a module, for one that is not installed.

/** Distributions whose name does not contain their module's. */
const DISTRIBUTION_BY_MODULE: Record<string, string> = {
  PIL: 'pillow',
  cv2: 'opencv',
  sklearn: 'scikit-learn',
  skimage: 'scikit-image',
  bs4: 'beautifulsoup4',
  Crypto: 'cryptodome',
  Cryptodome: 'cryptodome',
  fitz: 'mupdf',
  MySQLdb: 'mysqlclient',
  rest_framework: 'restframework',
  pkg_resources: 'setuptools',
  gi: 'gobject',
  win32api: 'win32',
  win32con: 'win32',
  win32com: 'win32',
  Bio: 'biopython',
  bson: 'mongo',
  mpl_toolkits: 'matplotlib',
};

export const removeSeparators = (text: string): string => text.toLowerCase().replace(/[-_.]/g, '');

/** What the name of the module's distribution is likely to contain, without separators. */
export const guessDistribution = (module: string): string =>
  removeSeparators(
    Object.hasOwn(DISTRIBUTION_BY_MODULE, module) ? (DISTRIBUTION_BY_MODULE[module] ?? '') : module,
  );

/** As `django-cors-headers` provides `corsheaders`, and `psycopg2-binary` provides `psycopg2`. */
export function mayProvideModule(distribution: string, module: string): boolean {
  const [name, core] = [removeSeparators(distribution), guessDistribution(module).replace(/s$/, '')];
  const at = core ? name.lastIndexOf(core) : -1;
  return (
    at >= 0 &&
    /^(py|python|django)?$/.test(name.slice(0, at)) &&
    /^[sx]?(py|python|binary|headless|\d)*$/.test(name.slice(at + core.length))
  );
}
