/** A seeded generator for property tests, since Math.random takes no seed. */

import { hash } from "node:crypto";

export function createRandom(seed) {
  let drawCount = 0;
  const nextFloat = () => hash("sha256", `${seed} ${drawCount++}`, "buffer").readUIntBE(0, 6) / 2 ** 48;
  const nextInteger = (limit) => Math.floor(nextFloat() * limit);
  return { nextFloat, nextInteger, choose: (items) => items[nextInteger(items.length)] };
}
