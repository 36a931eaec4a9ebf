import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";
import { deflateSync } from "node:zlib";
import { decodeState } from "../../static/core/link.js";
import { createRandom } from "./random.js";

const encodeFragment = (state) => `v1=${deflateSync(JSON.stringify({ version: 1, ...state })).toString("base64url")}`;

test("a corrupted link is rejected or decodes to the original state", async () => {
  const { nextFloat, nextInteger, choose } = createRandom(0);
  const points = Array.from({ length: 5 }, () => ({
    x: [nextFloat(), -nextFloat()],
    class: nextInteger(2),
    test: false,
  }));
  const intact = encodeFragment({ points, model: { kernel: "linear" } });
  const fragments = ["v1=", "v1=%", `v9${intact.slice(2)}`, encodeFragment({ panel: " ".repeat(30_000_000) })];
  while (fragments.length < 304) {
    const index = nextInteger(intact.length);
    const insertion = choose(["", "A", "-", "%20", "=", "é"]);
    fragments.push(intact.slice(0, index) + insertion + intact.slice(index + choose([0, 1, 500])));
  }

  const original = await decodeState(intact);
  assert.deepEqual(original.points, points);
  const outcomes = await Promise.all(
    fragments.map((fragment) => decodeState(fragment).catch(({ message }) => message)),
  );
  const rejections = outcomes.filter((outcome) => !isDeepStrictEqual(outcome, original));
  for (const message of rejections) assert.match(message, /damaged|newer/);
  assert.ok(rejections.length > 200);
});
