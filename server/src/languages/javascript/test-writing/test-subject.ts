// Finds the exported function, class or value through which a test can reach a place in a JavaScript file.
import path from 'node:path/posix';
import type { Node } from 'web-tree-sitter';
import { containsSpan } from '../../../model/positions';
import { getArgumentNodes, getNameChain } from '../../shared/syntax/call-parts';
import type { FunctionParameter, TestSubject } from '../../shared/test-writing/test-subject';
import { usesName } from '../../shared/test-writing/unique-names';
import { parseLiteralValue } from '../../shared/test-writing/parse-value';
import {
  getAncestors,
  getField,
  getNamedChildren,
  getNodeSpan,
  unwrapParentheses,
} from '../../shared/syntax/nodes';
import { findComponent } from '../components/component';
import { hasKeyword } from '../syntax/bindings';

const FUNCTION_TYPE = /^((generator_)?function(_declaration|_expression)?|arrow_function|method_definition)$/;
const CLASS_TYPE = /^(class|(abstract_)?class_declaration)$/;
/** A destructured parameter has no name, so the test uses these. */
const DESTRUCTURED_PARAMETERS: Partial<Record<string, { name: string; type: string }>> = {
  object_pattern: { name: 'options', type: '{}' },
  array_pattern: { name: 'items', type: 'unknown[]' },
};

/** A top-level declaration, or a member of a top-level class or object. */
export interface NamedDeclaration {
  node: Node;
  /** The name by which other code in the file refers to it. */
  name: string;
  /** Undefined when a test cannot use it directly. */
  subject: TestSubject | undefined;
}

/** Returns the exported function or method around `node`, or else the nearest one that uses its declaration. */
export function findTestSubject(node: Node): TestSubject {
  const declarations = findNamedDeclarations(node.tree.rootNode);
  // The markup of a component has no node but the root.
  const place = { start: node.startIndex, end: node.parent ? node.startIndex + 1 : Infinity };
  const enclosing = declarations.findLast((declaration) =>
    containsSpan(getNodeSpan(declaration.node), place),
  );
  const nested = [node, ...getAncestors(node)].find(findDeclaredFunction);
  const inner = getField(nested, 'name')?.text ?? enclosing?.name;

  // A breadth-first search: iterating over a set also visits what is added meanwhile.
  const reached = new Set(enclosing ? [enclosing] : []);
  for (const { name, subject } of reached) {
    if (subject && inner === name) return subject;
    if (subject)
      return { ...subject, inner, innerParameters: nested && readParameters(findDeclaredFunction(nested)) };
    // In reverse order, members come before their class, and they are the more precise subject.
    for (const user of declarations.toReversed()) {
      if (usesName(user.node, name, /identifier$/)) reached.add(user);
    }
  }
  const component = findComponent(node);
  const imported = component && {
    name: nameComponent(component.file),
    exported: 'default',
    isRendered: true,
  };
  const isImportOrExport = !enclosing && /^(import|export)_statement$/.test(node.type);
  const main = !component && isImportOrExport ? findMainComponent(declarations) : undefined;
  return main ?? { ...imported, use: 'read', parameters: [], inner };
}

/** A test of it loads the module, and so runs its imports. */
function findMainComponent(declarations: NamedDeclaration[]): TestSubject | undefined {
  const rendered = declarations.flatMap(({ subject }) => (subject?.isRendered ? subject : []));
  return rendered.find(({ exported }) => exported === 'default') ?? rendered[0];
}

function findDeclaredFunction(node: Node): Node | undefined {
  if (node.type.endsWith('function_declaration')) return node;
  const value = node.type === 'variable_declarator' ? getField(node, 'value') : undefined;
  if (value?.type === 'arrow_function') return value;
  return value && getNameChain(value).at(-1) === 'useCallback' ? getArgumentNodes(value)[0] : undefined;
}

/** `user-card.vue` is imported as `UserCard`. */
function nameComponent(file: string): string {
  const words = path.parse(file).name.match(/[a-z][a-z\d]*/gi) ?? ['component'];
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
}

/** A component's own default export is the component, and what its instance script exports are its properties. */
function isHiddenInComponent(declaration: Node, exported: string): boolean {
  const scripts = findComponent(declaration)?.scripts;
  const script = scripts?.findLast(({ start }) => start <= declaration.startIndex);
  return script !== undefined && (script.isPerInstance || exported === 'default');
}

/** A hook that calls no other hook is a plain function. */
function needsRenderer(name: string, declaration: Node): boolean {
  if (/^use[A-Z]/.test(name))
    return /\buse(State|Effect|LayoutEffect|Context|Ref|Memo|Callback|Reducer|Selector|Query|Router?|Store|I18n)\b|\b(onMounted|inject)\(/.test(
      declaration.tree.rootNode.text,
    );
  return (
    /^[A-Z]|^subject$/.test(name) &&
    declaration.descendantsOfType(['jsx_element', 'jsx_self_closing_element']).length > 0
  );
}

export function findNamedDeclarations(root: Node): NamedDeclaration[] {
  const exports = new Map<string, string>();
  const declared: { name: string; node: Node; value: Node | undefined }[] = [];
  const exportValue = (exported: string, node: Node, value: Node): void => {
    const isName = /^(shorthand_property_)?identifier$/.test(value.type);
    const fallbackName = /^(default|module\.exports)$/.test(exported) ? 'subject' : exported;
    const name = isName ? value.text : (getField(value, 'name')?.text ?? fallbackName);
    exports.set(name, exported);
    if (!isName) declared.push({ name, node, value });
  };

  for (const statement of getNamedChildren(root)) {
    const isExport = statement.type === 'export_statement';
    const isDefault = isExport && hasKeyword(statement, 'default');
    const declaration = getField(statement, 'declaration') ?? statement;
    const variables = getNamedChildren(declaration).filter(({ type }) => type === 'variable_declarator');
    for (const declarator of variables.length > 0 ? variables : [declaration]) {
      const name = getField(declarator, 'name');
      if (
        !name?.type.endsWith('identifier') ||
        /^(interface|type_alias|function_signature)/.test(declarator.type)
      ) {
        continue;
      }
      declared.push({
        name: name.text,
        node: variables.length > 1 ? declarator : statement,
        value: getField(declarator, 'value') ?? declarator,
      });
      if (isExport) exports.set(name.text, isDefault ? 'default' : name.text);
    }

    const [first] = getNamedChildren(statement);
    const value = getField(statement, 'value');
    const right = getField(first, 'right');
    const [target, property] =
      /^(?:module\.)?exports(?:\.([\w$]+))?$/.exec(getField(first, 'left')?.text ?? '') ?? [];
    if (isDefault && value) exportValue('default', statement, value);
    else if (
      first?.type === 'export_clause' &&
      !getField(statement, 'source') &&
      !hasKeyword(statement, 'type')
    ) {
      for (const specifier of getNamedChildren(first)) {
        const name = getField(specifier, 'name');
        if (name) exportValue((getField(specifier, 'alias') ?? name).text, specifier, name);
      }
    } else if (target && !property && right?.type === 'object') {
      for (const member of getNamedChildren(right)) {
        exportValue(getMemberName(member), member, getField(member, 'value') ?? member);
      }
    } else if (target && right) exportValue(property ?? 'module.exports', statement, right);
  }

  return declared.flatMap(({ name, node, value }) => {
    const exported = exports.get(name);
    const isImportable =
      exported !== undefined &&
      /^[\p{L}_$][\p{L}\p{N}_$.]*$/u.test(exported) &&
      !isHiddenInComponent(node, exported);
    return includeMembers(
      {
        node,
        name,
        subject: isImportable
          ? { name, exported, ...inferSubjectUse(value), isRendered: needsRenderer(name, node) || undefined }
          : undefined,
      },
      value,
    );
  });
}

function includeMembers(declaration: NamedDeclaration, value: Node | undefined): NamedDeclaration[] {
  const isClass = CLASS_TYPE.test(value?.type ?? '');
  if (!value || (!isClass && value.type !== 'object')) return [declaration];
  const members = getNamedChildren(isClass ? getField(value, 'body') : value).filter(({ type }) =>
    /_definition$|^pair$/.test(type),
  );
  const constructor = members.find((member) => getMemberName(member) === 'constructor');
  const classDetails = isClass && {
    constructorParameters: readParameters(constructor),
    // An inherited constructor's parameters are not known here.
    mayBeInvalid:
      hasKeyword(value, 'abstract') ||
      (constructor
        ? isNonPublic(constructor)
        : getNamedChildren(value).some(({ type }) => type === 'class_heritage')),
  };
  const ownSubject = declaration.subject && { ...declaration.subject, ...classDetails };

  const getMemberSubject = (member: Node): TestSubject | undefined => {
    if (member === constructor) return ownSubject;
    if (!declaration.subject || isNonPublic(member) || !/^[\w$]+$/.test(getMemberName(member))) {
      return undefined;
    }
    const memberUse = inferSubjectUse(getField(member, 'value') ?? member);
    const instance = hasKeyword(member, 'static') ? undefined : classDetails;
    return {
      ...declaration.subject,
      ...memberUse,
      ...instance,
      member: getMemberName(member),
      mayBeInvalid: memberUse.mayBeInvalid === true || (!!instance && instance.mayBeInvalid),
    };
  };
  return [
    { ...declaration, subject: ownSubject },
    ...members.map((member) => ({
      node: member,
      name: getMemberName(member),
      subject: getMemberSubject(member),
    })),
  ];
}

function inferSubjectUse(value: Node | undefined): Omit<TestSubject, 'name' | 'exported'> {
  const definition = value && unwrapParentheses(value);
  if (!definition || !FUNCTION_TYPE.test(definition.type) || hasKeyword(definition, 'get')) {
    return { use: 'read', parameters: [] };
  }
  const parameters = readParameters(definition);
  const outer = definition.parent?.type === 'export_statement' ? definition.parent : definition;
  const overload = outer.previousNamedSibling;
  return {
    use: hasKeyword(definition, 'set') ? 'assign' : 'call',
    parameters: parameters.filter(({ name }) => name !== 'this'),
    async: hasKeyword(definition, 'async'),
    generator: hasKeyword(definition, '*'),
    // Overloads, a typed `this` or the variable's own type may reject the parameters that are written here.
    mayBeInvalid:
      parameters[0]?.name === 'this' ||
      (getField(overload, 'declaration') ?? overload)?.type.endsWith('_signature') === true ||
      (/declarator|field_definition/.test(outer.parent?.type ?? '') &&
        getField(outer.parent, 'type') !== undefined),
  };
}

function readParameters(definition: Node | undefined): FunctionParameter[] {
  const single = getField(definition, 'parameter');
  return (single ? [single] : getNamedChildren(getField(definition, 'parameters'))).map((parameter) => {
    const pattern = getField(parameter, 'pattern') ?? getField(parameter, 'left') ?? parameter;
    const isRest = pattern.type === 'rest_pattern';
    const named = isRest ? (getNamedChildren(pattern)[0] ?? pattern) : pattern;
    const destructured = DESTRUCTURED_PARAMETERS[named.type];
    const value = getField(parameter, 'value') ?? getField(parameter, 'right');
    const type = getField(parameter, 'type')?.text.replace(/^:\s*/, '') ?? destructured?.type;
    return {
      name: destructured?.name ?? named.text,
      kind: isRest ? 'rest' : 'positional',
      optional: !!value || parameter.type === 'optional_parameter',
      type: isRest ? type?.replace(/\[\]$/, '') : type,
      default: value && parseLiteralValue(value),
    };
  });
}

function getMemberName(member: Node): string {
  return (getField(member, 'name') ?? getField(member, 'key') ?? getField(member, 'property') ?? member).text;
}

function isNonPublic(member: Node): boolean {
  return getNamedChildren(member).some(
    ({ type, text }) => type === 'accessibility_modifier' && text !== 'public',
  );
}
