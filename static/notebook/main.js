/** The entry point of the page inside a notebook widget's iframe. */

import { setTransport } from "../core/network.js";
import { disableStorage } from "../core/storage.js";
import { setSession } from "../core/store.js";
import { startEmbed } from "../shell/embed.js";
import { startPage } from "../shell/page.js";
import { startPreferences } from "../shell/preferences.js";
import { setPlotlySource } from "../ui/plotly.js";
import { startDocumentSync } from "./document-sync.js";
import { createKernelTransport } from "./transport.js";

/** @type {import("./widget.js").Host} */
const host = Reflect.get(/** @type {Element} */ (frameElement), "marginlabHost");

function applyHostTheme() {
  const theme = host.getTheme();
  if (theme) setSession({ theme });
}

disableStorage();
setTransport(createKernelTransport(host.sendRequest));
setPlotlySource(host.getPlotlyUrl);
document.documentElement.lang = parent.document.documentElement.lang.split("-")[0];
try {
  startDocumentSync(host);
} catch (error) {
  document.body.replaceChildren(String(error));
  throw error;
}
startEmbed(["tools", "learner", "kernel", "parameters", "examples", "readout"]);
startPreferences();
applyHostTheme();
host.onThemeChange = applyHostTheme;
startPage();
