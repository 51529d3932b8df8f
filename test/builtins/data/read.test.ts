import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { library } from "../../support/library.ts";
import { sandbox } from "../../support/sandbox.ts";

test("a gzip file is read as what it holds, up to the format's limit", async () => {
  const { call, write, read } = await library();
  write("a.csv.gz", gzipSync(Buffer.from("name;n\nRen\xe9;5\n", "latin1")));
  expect(await call("data.read", { path: "a.csv.gz" })).toEqual([{ name: "René", n: 5 }]);
  expect(await call("fs.read", { path: "a.csv.gz" })).toBe("name;n\nRené;5\n");

  write("b.yaml.gz", Buffer.concat([gzipSync("# why\n"), gzipSync("a: 1\n")]));
  await call("data.convert", { from: "b.yaml.gz", to: "b.yaml" });
  expect(read("b.yaml")).toBe("# why\na: 1\n");

  write("large.yaml.gz", gzipSync(Buffer.alloc(5e6, " ")));
  await expect(call("data.read", { path: "large.yaml.gz" })).rejects.toThrow(/unpacks to more than the 4 MB/);
  write("cut.json.gz", gzipSync("[1, 2, 3]").subarray(0, -6));
  await expect(call("data.read", { path: "cut.json.gz" })).rejects.toThrow(/Cannot unpack/);
});

test("a gzip file that holds no text is given as its own bytes", async () => {
  const { call, write } = await library();
  const packed = gzipSync(Buffer.alloc(1024));
  write("a.tar.gz", packed);
  expect(await call("fs.read", { path: "a.tar.gz" })).toMatchObject({ bytes: packed.length, parse: "binary" });
});

test("XML is read in the encoding that it declares", async () => {
  const { call, write } = await library();
  write("a.xml", iconv.encode('<?xml version="1.0" encoding="windows-1254"?><a>Ayşe</a>', "windows-1254"));
  expect(await call("data.read", { path: "a.xml" })).toEqual({ a: "Ayşe" });
  await expect(call("data.read", { path: "a.xml", sheet: "x" })).rejects.toThrow(/has no `sheet`/);
});

test("a field can be inside an item of a list, as it is in XML", async () => {
  const { call } = await library();
  const value = { project: { parent: [{ version: ["1.0"] }] } };
  expect(await call("data.get", { value, field: "project.parent[0].version.0" })).toBe("1.0");
});

test("the built program has each format's library", async () => {
  const { cli, write, read } = sandbox();
  write("a.toml", "n = 1");
  write("a.xml", "<a>1</a>");
  write("a.json", '{ "n": 1 }');
  await cli("data", "set", "a.json", "n", "2", "--yes");
  expect(read("a.json")).toBe('{ "n": 2 }');
  await cli("data", "convert", "a.toml", "a.xlsx", "--yes");
  expect((await cli("data", "read", "a.xlsx")).data).toEqual([{ n: 1 }]);
  expect((await cli("data", "read", "a.xml")).data).toEqual({ a: "1" });
});
