// Guesses from a file's name and text that it is a template. Only a run shows that it is one.
const TEMPLATE_FOLDER = /^(.*?\/)??_*(\w+_)?(templates?|jinja2?)\//;
const TEMPLATE_EXTENSION = /\.(j2|jinja2?|djhtml)$/i;

/** The outermost folder of templates that holds `file`, with a final slash. */
export function findTemplateFolder(file: string): string | undefined {
  return TEMPLATE_FOLDER.exec(file)?.[0];
}

export function hasTemplateName(file: string): boolean {
  return TEMPLATE_EXTENSION.test(file) || TEMPLATE_FOLDER.test(file);
}
