// Holds requests and answers to GitHub's published description of its REST API.
import { load } from './installed.mjs';

const description = load('@octokit/openapi/generated/api.github.com.json');
const Ajv = load('ajv');
const options = {
  strict: false,
  validateFormats: false,
  validateSchema: false,
  meta: false,
  code: { optimize: false },
};
const exact = new Ajv(options);
const fromText = new Ajv({ ...options, coerceTypes: true });

// One side has done what the description does not allow.
export class Violation extends Error {}

const follow = (node) =>
  node.$ref
    ? node.$ref
        .split('/')
        .slice(1)
        .reduce((at, key) => at[key], description)
    : node;
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

// As plain JSON Schema, in which an object has no members but those described.
function plain(node) {
  const { nullable, ...schema } = follow(node);
  if (schema.items) schema.items = plain(schema.items);
  if (schema.properties) schema.properties = mapValues(schema.properties, plain);
  if (schema.properties && schema.type === 'object') schema.additionalProperties ??= false;
  // Its alternatives overlap, and its unions of objects cannot be closed.
  if (schema.oneOf) schema.anyOf = schema.oneOf;
  if (schema.anyOf) schema.anyOf = schema.anyOf.map(plain);
  for (const key of ['oneOf', 'allOf', 'discriminator']) delete schema[key];
  if (typeof schema.additionalProperties === 'object') schema.additionalProperties = plain(schema.additionalProperties);
  return nullable ? { anyOf: [{ type: 'null' }, schema] } : schema;
}

const validators = new Map();
function check(what, schema, value, ajv = exact) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(plain(schema)));
  const validate = validators.get(schema);
  if (!validate(value)) throw new Violation(`${what}: ${JSON.stringify(validate.errors)}`);
}

// Adds the members that are required, and that the stand-in has no use for.
function filledIn(node, value) {
  const schema = follow(node);
  if (value === null || (value === undefined && schema.nullable)) return null;
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return filledIn(choices.find((choice) => follow(choice).type === typeof value) ?? choices[0], value);
  if (schema.type === 'array') return (value ?? []).map((item) => filledIn(schema.items, item));
  if (schema.type !== 'object') return value ?? schema.enum?.[0] ?? { string: '', boolean: false }[schema.type] ?? 0;
  const keys = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
  const member = (key) => (schema.properties?.[key] ? filledIn(schema.properties[key], value?.[key]) : value?.[key]);
  return Object.fromEntries([...keys].map((key) => [key, member(key)]));
}

class Operation {
  constructor(method, path, described) {
    Object.assign(this, { method, described, id: described.operationId });
    this.form = new RegExp(`^${path.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`);
    this.parameters = (described.parameters ?? []).map(follow);
  }

  // Returns the values in the path and the query.
  accept(path, query, body) {
    const values = {
      ...mapValues(this.form.exec(path).groups ?? {}, decodeURIComponent),
      ...Object.fromEntries(query),
    };
    for (const [name, value] of Object.entries(values)) {
      const parameter = this.parameters.find((known) => known.name === name);
      if (!parameter) throw new Violation(`${this.id} has no parameter ${name}`);
      check(`${this.id}, ${name}`, parameter.schema, value, fromText);
    }
    const schema = this.described.requestBody?.content['application/json'].schema;
    if (schema) check(`the request to ${this.id}`, schema, body ?? {});
    else if (body !== undefined) throw new Violation(`${this.id} takes no body`);
    return values;
  }

  answer(status, value) {
    if (!this.described.responses[status]) throw new Violation(`${this.id} never answers ${status}`);
    const schema = follow(this.described.responses[status]).content?.['application/json'].schema;
    if (!schema) return undefined;
    const whole = filledIn(schema, value);
    check(`the answer of ${this.id}`, schema, whole);
    return whole;
  }
}

export function operationsCalled(ids) {
  return Object.entries(description.paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, described]) => ids.includes(described.operationId))
      .map(([method, described]) => new Operation(method.toUpperCase(), path, described)),
  );
}
