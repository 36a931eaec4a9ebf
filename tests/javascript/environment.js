/** The globals that the DOM-free modules read: the page's language and the manifest. Load it with `node --import`. */

import { readFileSync } from "node:fs";

globalThis.document = { documentElement: { lang: "en" } };
globalThis.marginlabManifest = JSON.parse(readFileSync(process.env.MARGINLAB_TEST_MANIFEST, "utf8"));
