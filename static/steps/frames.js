/** The classifier at each step, traced on the server. Steps near the current one are fetched ahead and cached. */

import { createRequestQueue } from "../core/network.js";
import { buildSliceSpec } from "../core/slice.js";
import { getSession, getState } from "../core/store.js";
import { buildMachineRequest } from "../solution/machine.js";
import { showErrorToast } from "../ui/toast.js";
import { computeAlpha } from "./run.js";

/** @import { FitResponse, Result } from "../core/fit-response.js" */
/** @import { State } from "../core/state.js" */
/** @import { Run } from "./run.js" */
/** @typedef {{run: Run, state: State, view: number[][], results: Map<number, Result>}} Cache */
/** @typedef {{body: unknown, cache: Cache, indices: number[], isPrefetch: boolean}} FrameRequest */

const BATCH_SIZE = 8;
/** The steps to prefetch, relative to the current one and in order of priority. */
const PREFETCH_OFFSETS = Array.from({ length: 12 }, (_, index) => [2 * index + 1, -index - 1, 2 * index + 2]).flat();
/** The cache evicts steps farther than this from the current one. */
const MAX_CACHED_DISTANCE = 200;

/** @param {(result: Result | null) => void} onFrame Receives the current step's result, or a recent one until then. */
export function createFrameSource(onFrame) {
  /** @type {Cache | undefined} */
  let cache;
  let current = 0;
  /** @type {FrameRequest | undefined} The latest request, until it has a response. */
  let outstanding;

  const queue = createRequestQueue("api/steps/frames", {
    onResponse(/** @type {{frames?: FitResponse[]}} */ { frames }, /** @type {FrameRequest} */ request) {
      if (request === outstanding) outstanding = undefined;
      if (!frames) return onFrame(null);
      const { run, state, results } = request.cache;
      for (const [position, index] of request.indices.entries()) {
        results.set(index, { response: frames[position], state, probe: null, training: run.training, test: [] });
      }
      // During a scrub or a drag every response is for an earlier input, and is still the closest one.
      if (!request.isPrefetch && !cache?.results.has(current)) onFrame(results.get(request.indices[0]) ?? null);
      update();
    },
    onError(error) {
      outstanding = undefined;
      onFrame(null);
      // The board reports an outage itself.
      if (!error.transient) showErrorToast(error);
    },
  });

  function update() {
    if (!cache) return;
    const { run, state, view, results } = cache;
    const result = results.get(current);
    if (result) onFrame(result);
    if (outstanding?.cache === cache && (result || outstanding.indices.includes(current))) return;
    for (const index of results.keys()) if (Math.abs(index - current) > MAX_CACHED_DISTANCE) results.delete(index);
    const indices = (result ? PREFETCH_OFFSETS : [0])
      .map((offset) => current + offset)
      .filter((index) => run.steps[index] && !results.has(index))
      .slice(0, BATCH_SIZE);
    if (!indices.length) return;
    outstanding = {
      cache,
      indices,
      isPrefetch: Boolean(result),
      // Built only if it is sent: in a scrub, most requests are superseded first.
      get body() {
        const alphas = indices.map((index) => computeAlpha(run, index));
        return { ...buildMachineRequest(state).body, view, slice: buildSliceSpec(state), fill: true, alphas };
      },
    };
    queue.enqueue(outstanding);
  }

  return {
    /** @type {(run: Run, index: number) => void} */
    show(run, index) {
      const [{ slice, dimension }, { visible }] = [getState(), getSession()];
      if (!visible || dimension !== run.state.dimension) return;
      const view = visible.slice(0, dimension);
      if (cache?.run !== run || cache.state.slice !== slice || String(cache.view) !== String(view)) {
        cache = { run, state: { ...run.state, slice }, view, results: new Map() };
      }
      current = index;
      update();
    },
    close() {
      cache = outstanding = undefined;
      queue.close();
    },
  };
}
