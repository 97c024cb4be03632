// @ts-check
// Prints seeded templates as JSON, each with the text that Handlebars.js makes of it.
// They keep clear of the differences that docs/templates.md lists.
// usage: node generate.js SEED COUNT
"use strict";

const Handlebars = require("handlebars");

const data = {
  a: "root",
  n: 0,
  yes: true,
  no: false,
  blank: "",
  half: -1.5,
  none: [],
  bare: {},
  "a b": "spaced",
  7: "seven",
  words: ["x", "y", "x"],
  one: ["only"],
  grid: [[0, 1], [2, ""], []],
  map: { a: "inner", n: 2, words: ["p", "q"], map: { a: "deep", yes: false } },
  rows: [
    { a: "first", n: 1, yes: false, words: ["m"] },
    { a: "", n: 0, yes: true, rows: [{ a: "nested", n: 3 }] },
  ],
};

let state = Number(process.argv[2]);
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * limit);
}
/** @type {<T>(...choices: T[]) => T} */
const pick = (...choices) => choices[below(choices.length)];
/** @type {(odds: number, make: () => string) => string} */
const maybe = (odds, make) => (below(odds) ? "" : make());

/** @typedef {{depth: number, partials: string[], inInline: boolean}} Where */

const text = () => pick("x", " ", "\n", "\n", "\n  ", "  \n", "\n\n", "\t", " é ", "a\n\t", "} ", "\\ ", "\\{{a}}", "\\\\{{a}}");
const gap = () => pick("", "", "", " ", "\n");
/** @type {(sign: string, inside: string, end?: string) => string} */
const tag = (sign, inside, end = "") =>
  `{{${maybe(7, () => "~")}${sign}${gap()}${inside}${gap()}${end}${maybe(7, () => "~")}}}`;
const field = () => pick("a", "a", "n", "yes", "no", "blank", "half", "none", "bare", "words", "one", "grid", "map", "rows", "rows", "gone");

/** @param {Where} where */
function path(where) {
  const start = () => pick("", "", "", "", "../", "../", "../../", "./", "this.", "@root.");
  const step = () => pick(".a", "/n", ".[0]", ".[1].a", ".length", ".words", ".map.a");
  return pick(
    () => start() + field(),
    () => start() + field(),
    () => start() + field() + step(),
    () => pick(".", "this", "..", "../this", "[a b]", "[0]", "rows.0.a", "this.opt"),
    () => pick("@index", "@key", "@first", "@last", "@../index", "@../../key", "@../root.a"),
    // Within an inline partial, Handlebars.js loses count of the aliases around it.
    () => (where.inInline ? field() : pick("item", "key", "item.a")),
  )();
}

/** @type {(where: Where) => string} */
const value = (where) =>
  pick(
    () => path(where),
    () => path(where),
    () => path(where),
    () => pick("true", "false", "0", "2", "-0.5", '""', "'s t'", '"}}"'),
    () => `(lookup ${path(where)} ${pick("0", '"a"', '"length"', "@key")})`,
  )();

/** @param {Where} where */
function block(where) {
  const helper = () => {
    const name = pick("if", "unless", "each", "each", "with");
    const aliases = name === "each" ? " as |item key|" : name === "with" ? " as | item |" : " includeZero=true";
    return [name, `${name} ${value(where)}${maybe(3, () => aliases)}`];
  };
  const section = pick(field(), field(), ".", "../" + field(), "@first", "map.words");
  const [name, open] = below(3) ? helper() : [section, section];
  const isInverted = !open.includes("|") && !below(6);
  let source = tag(isInverted ? "^" : "#", open) + nodes(where);
  while (!isInverted && !below(4)) source += tag("", "else " + helper()[1]) + nodes(where);
  return source + maybe(2, () => pick(tag("", "else"), tag("^", "")) + nodes(where)) + tag("/", name);
}

/** @param {Where} where */
function partial(where) {
  const name = pick(...where.partials);
  // Handlebars.js prints a missing context as an object, and `opt` is read only as `this.opt`.
  const given = maybe(3, () => pick(" @root.map", " @root.rows.[0]", " @root.words", ' "st"', " ."));
  const options = maybe(3, () => ` opt=${value(where)}`);
  if (name === "lines") return `.\n${pick("", "  ", "\t")}{{> lines${given}${options}}}${pick("", " ")}\n.`;
  if (name.startsWith("p") && below(2)) {
    const written = pick(name, `"${name}"`, `[${name}]`, `(lookup @root.names "${name}")`);
    return `(${tag(">", written + given + options)})`;
  }
  return `(${tag("#>", name + given + options)}[${nodes(where)}]${tag("/", name)})`;
}

/** @type {(where: Where) => string} */
const inline = (where) =>
  tag("#*", 'inline "slot"') + `[${nodes({ ...where, partials: [], inInline: true })}]` + tag("/", "inline");

/** @type {(outer: Where) => string} */
function nodes(outer) {
  const where = { ...outer, depth: outer.depth - 1 };
  const leaves = [
    text,
    text,
    text,
    text,
    () => tag("", path(where)),
    () => tag("", path(where)),
    () => tag("", pick('"a b"', "7", "lookup . 'a'", "log a")),
    // Side by side, Handlebars.js adds unescaped numbers up.
    () => `:${pick(tag("{", path(where), "}"), tag("&", path(where)))}:`,
    () => pick(tag("!", "note"), tag("!--", "}} {{a}}", "--")),
  ];
  const nested = [block, block, block, block, inline, ...(where.partials.length ? [partial, partial] : [])];
  const node = () => (where.depth > 0 && below(2) ? pick(...nested)(where) : pick(...leaves)());
  return Array.from({ length: below(5) + (outer.depth > 2 ? 1 : 0) }, node).join("");
}

const environment = Handlebars.create();
environment.log = () => {};
/** @type {(source: string) => (context: unknown, options: object) => string} */
const copied = (source) => (context, options) => environment.compile(source)(context, options);
const context = { ...data, names: { p1: "p1", p2: "p2" } };
const cases = [];
while (cases.length < Number(process.argv[3])) {
  /** @type {(depth: number, ...partials: string[]) => string} */
  const make = (depth, ...partials) => nodes({ depth, partials, inInline: false });
  const partials = {
    p1: `[${make(3, "p2", "p2", "slot", "@partial-block", "@partial-block")}]`,
    p2: `[${make(3, "slot", "@partial-block")}]`,
    lines: `[${make(2)}]\n`,
  };
  const template = make(4, "p1", "p1", "p2", "lines", "slot");
  try {
    // Each call gets its own copy: one that is entered again while it runs leaks its inline partials.
    const copies = Object.entries(partials).map(([name, source]) => [name, copied(source)]);
    const expected = environment.compile(template)(context, { partials: Object.fromEntries(copies) });
    cases.push({ template, partials, data: context, expected });
  } catch (error) {
    // What it does not accept says nothing about burgee.
    if (!(error instanceof Error)) throw error;
  }
}
process.stdout.write(JSON.stringify(cases));
