// Tells which environment variables look like credentials.
import picomatch from 'picomatch';

const CREDENTIAL_NAME =
  /(^|_)(TOKEN|SECRETS?|PASS(WORD|WD|PHRASE)?|CREDENTIALS?|AUTH|(API|ACCESS|PRIVATE)?KEY|PAT|DSN|COOKIE)(_|$)|(TOKEN|SECRET|PASSWORD)$/i;
const URL_WITH_PASSWORD = /^\w[\w+]*:\/\/[^/\s]*:[^/\s]+@/;

export function isCredential(name: string, value = ''): boolean {
  return value !== '' && (CREDENTIAL_NAME.test(name) || URL_WITH_PASSWORD.test(value));
}

/** The variables that are withheld from a patch, which someone else may have written. */
export function listCredentialVariables(passEnv: string[]): string[] {
  const isPassed = picomatch(passEnv);
  return Object.keys(process.env)
    .filter((name) => isCredential(name, process.env[name]) && !isPassed(name))
    .sort();
}
