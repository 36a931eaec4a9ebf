import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

test("every user-select declaration has the prefixed twin that Safari needs", () => {
  const paths = globSync("**/*.css", { cwd: join(import.meta.dirname, "../../static") });
  assert.ok(paths.length > 10);
  for (const path of paths) {
    const css = readFileSync(join(import.meta.dirname, "../../static", path), "utf8");
    assert.equal(css.split(" -webkit-user-select:").length, css.split(" user-select:").length, path);
  }
});
