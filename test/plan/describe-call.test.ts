import { describe, expect, test } from "vitest";
import { describeCall, openAddresses } from "../../src/plan/describe-call.ts";
import { capability } from "../drivers/support.ts";

const inputs = { a: { optional: true }, b: { optional: true } };
const exec = (...argv) => capability({ inputs, exec: { argv: ["tool", ...argv] } });
const get = (url, http = {}) => capability({ inputs, http: { url, ...http } });
const A = "${{ inputs.a }}";

describe("a command line", () => {
  test.each([
    [[A], { a: "it's; $(rm) `x`" }, `tool 'it'\\''s; $(rm) \`x\`'`],
    [[A], { a: ["x", "y z", 3] }, "tool x 'y z' 3"],
    [[true, -1], {}, "tool true -1"],
    [[A], { a: "" }, "tool ''"],
    [[A, "--n=${{ inputs.b }}"], {}, "tool"],
    [[{ flag: "-t", value: A }], { a: ["x", "-y"] }, "tool -t x -t -y"],
    [[{ flag: "-t", value: A }], { a: 0 }, "tool -t 0"],
    [[{ flag: "-v", value: A }], { a: true }, "tool -v"],
    [[{ flag: "-v", value: A }], { a: false }, "tool"],
    [[{ flag: "--color=", value: A }], { a: "always" }, "tool --color=always"],
    [["--", A], { a: "-rf" }, "tool -- -rf"],
    [["${{ inputs.a ? '--all' : null }}"], { a: true }, "tool --all"],
    [["${{ inputs.a.map(x => '--tag=' + x) }}"], { a: ["p"] }, "tool --tag=p"],
    [["${{ '-' + inputs.a }}"], { a: 9 }, "tool -9"],
    [["${{ secrets.KEY }}"], {}, "tool ‹secret KEY›"],
  ])("%j with %j", (argv, args, line) => {
    expect(describeCall(exec(...argv), args)).toBe(line);
  });

  test.each([
    [[A], { a: "--upload-pack=x" }],
    [[A], { a: ["ok", "-f"] }],
    [[A], { a: -5 }],
    [["-i", A], { a: "-f" }],
    [["${{ inputs.a }}${{ inputs.b }}"], { a: "", b: "-f" }],
    [["${{ inputs.a.split(' ') }}"], { a: "x --force" }],
    [["${{ inputs.a ?? '-' }}"], { a: "--force" }],
    [["${{ inputs.a + '-' + inputs.b }}"], { a: "--force", b: "x" }],
    [[{ flag: "-e", value: A }, "${{ inputs.b }}"], { a: "--", b: "-f" }],
  ])("refuses an option in %j with %j", (argv, args) => {
    expect(() => describeCall(exec(...argv), args)).toThrow(expect.objectContaining({ code: 82 }));
  });

  test("lets an enum or a raw input start with a dash", () => {
    const withInput = (a) => ({ ...exec(A), inputs: { a } });
    expect(describeCall(withInput({ enum: ["--soft"] }), { a: "--soft" })).toBe("tool --soft");
    expect(describeCall(withInput({ raw: true }), { a: ["-l"] })).toBe("tool -l");
  });

  test("computes nothing from a value that is not known yet", () => {
    const tool = exec(A, "${{ inputs.a ? '--force' : null }}");
    expect(describeCall(tool, { a: "‹steps.x.output›" }, new Set(["a"]))).toContain(
      "‹steps.x.output› ‹inputs.a ? '--force'",
    );
  });

  test("names the plan's expression where the manifest only reshapes its value", () => {
    const tool = exec("${{ inputs.a.length == 10 ? inputs.a + 'T00:00' : inputs.a }}");
    expect(describeCall(tool, { a: "‹today()›" }, new Set(["a"]))).toContain("‹from today()›");
  });
});

describe("a URL", () => {
  test.each([
    [`https://h.test/u/${A}/x`, { a: "../b?c=1#d" }, "https://h.test/u/..%2Fb%3Fc%3D1%23d/x"],
    [`https://h.test/?q=${A}`, { a: "a&b=c" }, "https://h.test/?q=a%26b%3Dc"],
    [A, { a: "https://h.test/a/b?c=d" }, "https://h.test/a/b?c=d"],
    [`${A}/items`, { a: "https://h.test/v1/" }, "https://h.test/v1/items"],
    [`https://h.test/${A}`, { a: 2512292042121000001n }, "https://h.test/2512292042121000001"],
  ])("%s", (url, args, expected) => {
    expect(describeCall(get(url), args)).toBe(`GET ${expected}`);
  });

  test.each(["", ".", ".."])("refuses the path segment %j", (a) => {
    expect(() => describeCall(get(`https://h.test/u/${A}/x`), { a })).toThrow("another endpoint");
  });

  test("with `slashes`, keeps them and still refuses to climb", () => {
    const call = get(`https://h.test/r/${A}`, { slashes: true });
    expect(["o/n?", ""].map((a) => describeCall(call, { a }))).toEqual([
      "GET https://h.test/r/o/n%3F",
      "GET https://h.test/r/",
    ]);
    for (const a of ["o/../x", "/x", "o/."]) expect(() => describeCall(call, { a })).toThrow("another endpoint");
  });

  test("keeps a value inside the host's name", () => {
    expect(() => describeCall(get(`https://${A}.h.test/`), { a: "other.test/" })).toThrow("part of the host");
  });

  test.each([
    [undefined, ["x", "y"], "t=x&t=y"],
    [{ explode: false }, ["x", "y,z"], "t=x,y%2Cz"],
    [{ style: "pipeDelimited" }, ["x", "y"], "t=x|y"],
    [{ style: "spaceDelimited" }, ["x", "y"], "t=x%20y"],
    [{ style: "deepObject" }, { eq: "x" }, "t[eq]=x"],
    [undefined, { r: 1, g: 2 }, "r=1&g=2"],
    [{ explode: false }, { r: 1, g: 2 }, "t=r,1,g,2"],
    [undefined, false, "t=false"],
  ])("writes a query in the style %j", (t, a, query) => {
    const call = get("https://h.test/", { query: { t: A, unset: "${{ inputs.b }}" }, styles: { t } });
    expect(describeCall(call, { a })).toBe(`GET https://h.test/?${query}`);
  });

  test.each([
    [{}, { r: 1, g: 2 }, "r,1,g,2"],
    [{ explode: true }, { r: 1, g: 2 }, "r=1,g=2"],
    [{ style: "label", explode: true }, [3, 4], ".3.4"],
    [{ style: "matrix", name: "id" }, [3, 4], ";id=3,4"],
    [{ style: "matrix", name: "id", explode: true }, [3, 4], ";id=3;id=4"],
    [{ style: "matrix", explode: true }, { r: 1, g: 2 }, ";r=1;g=2"],
  ])("writes a path in the style %j", (style, a, path) => {
    expect(describeCall(get(`https://h.test/${A}`, { styles: { "inputs.a": style } }), { a })).toBe(
      `GET https://h.test/${path}`,
    );
  });

  test("shows the body, and placeholders as they read", () => {
    const call = get(`https://h.test/${A}`, { method: "post", body: { id: A, note: "${{ inputs.b }}" } });
    expect(describeCall(call, { a: "‹item.id›" }, new Set(["a"]))).toBe(
      'POST https://h.test/‹item.id› {"id":"‹item.id›"}',
    );
  });
});

test.each([
  [`https://h.test/${A}`, "x", []],
  ["${{ secrets.BASE }}/x", "x", []],
  [A, "https://Other.test:8080/x", ["other.test:8080"]],
  [A, "https://other.test/‹x›", ["other.test"]],
  [A, "https://other.test‹x›", ["*"]],
  [A, "‹x›", ["*"]],
  [`https://${A}.h.test/`, "eu", ["eu.h.test"]],
])("the open addresses of %s with %s", (url, a, hosts) => {
  expect(openAddresses(get(url), { a }, new Set(a.includes("‹") ? ["a"] : []))).toEqual(hosts);
});

test("an input of a program that is marked as an address is open", () => {
  const clone = { ...exec(A), inputs: { a: { type: "string", format: "uri" } } };
  expect(openAddresses(clone, { a: "git@code.test:team/app.git" })).toEqual(["code.test"]);
});
