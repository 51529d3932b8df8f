import { expect, test } from "vitest";
import { toJson } from "../../src/core/value.ts";
import { parseToml } from "../../src/formats/toml.ts";

test.each([
  ["python = 3.10\nn = [1.0, 1_000, 0xff, 1_0.50]", '{"python":3.10,"n":[1.0,1000,255,10.50]}'],
  ["id = 9223372036854775807\nx = -inf", '{"id":9223372036854775807,"x":"-inf"}'],
  [
    "a = 1979-05-27\nb = 07:32:00.123456\nc = 1979-05-27 07:32:00-08:00",
    '{"a":"1979-05-27","b":"07:32:00.123456","c":"1979-05-27 07:32:00-08:00"}',
  ],
  ['[a."b.c"]\r\nd.e = { f = true } # why\r\n', '{"a":{"b.c":{"d":{"e":{"f":true}}}}}'],
  ["[[bin]]\nn = 1\n[bin.opt]\no = 2\n[[bin]]\n[[bin.sub]]", '{"bin":[{"n":1,"opt":{"o":2}},{"sub":[{}]}]}'],
  ["z = 0\n2025 = 1\n2024 = 2\n__proto__.a = 3", '{"z":0,"2025":1,"2024":2,"__proto__":{"a":3}}'],
  ["", "{}"],
])("%j", (toml, json) => expect(toJson(parseToml(toml))).toBe(json));

test.each(["a = 1\na = 2", "a = 1\nb = 2023-02-30", "a = 1\nb = 'x"])("refuses %j with its line", (toml) =>
  expect(() => parseToml(toml)).toThrow(/^line 2/),
);
