/** Links and files saved by version 1 must open whole in every release. Never edit or regenerate these fixtures. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { decodeState } from "../../static/core/link.js";
import { parseSavedFile } from "../../static/transfer/files.js";

const readFixture = (name) => readFileSync(new URL(`../fixtures/version-1/${name}`, import.meta.url), "utf8");

/** Return `actual` without the fields that `expected` lacks, which later releases have added. */
function omitNewFields(actual, expected) {
  if (Array.isArray(expected)) return actual.map((item, index) => omitNewFields(item, expected[index]));
  if (expected === null || typeof expected !== "object") return actual;
  return Object.fromEntries(Object.entries(expected).map(([key, value]) => [key, omitNewFields(actual[key], value)]));
}

for (const name of ["plane", "line", "defaults"]) {
  test(`the ${name} file and link keep every field and default`, async () => {
    const { version: _, ...expected } = JSON.parse(readFixture(`${name}.json`));
    const fragment = readFixture(`${name}.link`).trim().replace(/^#/, "");
    assert.deepEqual(omitNewFields(parseSavedFile(readFixture(`${name}.json`)), expected), expected);
    assert.deepEqual(omitNewFields(await decodeState(fragment), expected), expected);
  });
}
