/** Evaluate calls from pytest: each input line is [module, function source, argument], and each output line a result. */

import { createInterface } from "node:readline";
import { runInThisContext } from "node:vm";

for await (const line of createInterface({ input: process.stdin })) {
  const [path, source, argument] = JSON.parse(line);
  try {
    const module = await import(new URL(`../../static/${path}`, import.meta.url));
    console.log(JSON.stringify({ value: await runInThisContext(`(${source})`)(module, argument) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.stack }));
  }
}
