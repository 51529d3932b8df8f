import { expect, test } from "vitest";
import { parseXml } from "../../src/formats/xml.ts";

const read = (xml, element) => parseXml(xml, element, () => {});

test.each([
  ["<a><b>007</b></a>", { a: { b: ["007"] } }],
  ["<a>\n <b>3.10</b>\n <b> x </b>\n <b/>\n</a>", { a: { b: ["3.10", " x ", ""] } }],
  ['<a><b>1</b><b unit="kg">2</b></a>', { a: { b: [{ "#text": "1" }, { "@unit": "kg", "#text": "2" }] } }],
  ["<a><list/><list><c>1</c></list></a>", { a: { list: [{}, { c: ["1"] }] } }],
  ["<p>One <b>two</b> three</p>", { p: { "#text": "One two three", b: ["two"] } }],
  ['\n<?xml version="1.0"?><!-- c --><x:a>&lt;&#233;<![CDATA[&]]></x:a>', { "x:a": "<é&" }],
  ['<!DOCTYPE a SYSTEM "a.dtd"><a><__proto__>1</__proto__></a>', JSON.parse('{"a":{"__proto__":["1"]}}')],
])("%j", (xml, value) => expect(read(xml)).toEqual(value));

test.each([
  ['<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', /undefined entity/],
  ['<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>', /undefined entity/],
  ["<a>\n<b></a>", /line 2/],
  ["<a/><a/>", /only one root/],
  ["", /root/],
  ["<a>".repeat(600), /nested/],
])("refuses %#", (xml, message) => expect(() => read(xml)).toThrow(message));

test("the elements of one name are rows, however many there are", () => {
  const first = '<book id="1"><by><name>Ann</name></by><tag>a</tag><tag>b</tag><price in="EUR">1.50</price></book>';
  const row = { "@id": "1", "by.name": "Ann", tag: "a", "tag#2": "b", price: "1.50", "price@in": "EUR" };
  expect(read(`<shelf>${first}</shelf>`, "book")).toEqual([row]);
  expect(read(`<shelf>${first}<book><tag>c</tag></book></shelf>`, "book")[1]).toMatchObject({ tag: "c", price: "" });
  expect(() => read(`<shelf>${first}</shelf>`, "bok")).toThrow(/no element called bok/);
  expect(() => read(`<feed xmlns:a="u"><a:i/></feed>`, "i")).toThrow(/no element called i/);
  expect(read("<shelf/>", "book")).toEqual([]);
});
