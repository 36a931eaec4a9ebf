/** The response of /api/fit, and accessors for the points on the board. */

import { hasBoundary, isDensity } from "./task.js";

/** @import { State } from "./state.js" */
/** @typedef {number[][]} Polyline */

/**
 * @typedef {object} TracedFunction
 * @property {number[]} g
 * @property {(number | null)[]} [probe_g] Null where a typed formula is undefined.
 * @property {Polyline} [curve]
 * @property {number[]} [breaks] The rows of `curve` that follow a pole, a jump or a gap.
 * @property {{level: number, lines: Polyline[], region?: Polyline[]}[]} [contours]
 */

/**
 * @typedef {object} MachineFields
 * @property {string | null} positive
 * @property {number[] | null} w
 * @property {number} w0
 * @property {number | null} norm
 * @property {number | null} closest
 * @property {number[]} [alpha]
 * @property {number[]} [slack]
 * @property {number[]} [support]
 * @property {number[]} [bounded]
 * @property {number[]} [signs] Of α − α*, in a regression.
 * @property {number | null} [C] The cost with which the C-SVM equals this ν-SVM.
 * @property {number[]} [on_margin]
 * @property {{powers: number[][]}} [expansion]
 * @property {number | null} [margin]
 * @property {{regulariser: number | null, penalty: number}} [objective] An indefinite kernel has no ‖w‖.
 * @property {{kkt: number, balance: number, gap: number | null}} [certificate]
 * @property {{boundary: Polyline[], plus?: Polyline[], minus?: Polyline[]}} [lines]
 * @property {Polyline[]} [region]
 * @property {Polyline[]} [band]
 * @property {Polyline[]} [slack_segments]
 * @property {{boundary: number[], plus?: number[], minus?: number[]}} [crossings]
 */

/** @typedef {MachineFields & TracedFunction} Machine */

/**
 * @typedef {object} FitResponse
 * @property {string} status
 * @property {string} [message]
 * @property {{code: string, message: string}[]} notes
 * @property {string[]} classes
 * @property {Machine[]} machines
 * @property {(TracedFunction & {is_regularised: boolean}) | null} [baseline] Least squares on the same φ.
 * @property {number[]} [outliers] The rows outside an SVR's tube or a one-class SVM's region.
 * @property {string[]} [predicted]
 * @property {(string | null)[]} [probe_predicted]
 * @property {number | null} [training_error]
 * @property {number[]} [witness]
 * @property {{label: string, scale: State["scale"], model: Record<string, any>} | null} [remedy]
 * @property {number[][]} [centres]
 * @property {number[][]} [view]
 * @property {{centre: number[], factor: number[], shift: number}} [scaling]
 * @property {{label: string, rings: Polyline[]}[]} [regions]
 * @property {Polyline[]} [borders]
 * @property {{label: string, start: number, end: number}[]} [intervals]
 */

/**
 * @typedef {object} Result A response with the state and the rows of its request.
 * @property {FitResponse} response
 * @property {State} state Its `slice` is that of the lines.
 * @property {number[] | null} probe The probe tool's point, which is the last of the probes.
 * @property {number[]} training For each row of the response, its index in `state.points`.
 * @property {number[]} test The same for the probes.
 */

/**
 * @typedef {object} Fit
 * @property {"current" | "pending" | "offline" | "failed"} status
 * @property {boolean} [isStale] Pending for long enough that the result must look out of date.
 * @property {boolean} [busy] Offline only because the server is overloaded.
 * @property {string} message Why it failed.
 * @property {Result | null} result The latest one, which is out of date unless "current".
 */

/**
 * Return the displayed machine: the only one, or the selected one of several. Null means all of them.
 * @param {FitResponse} answer
 * @param {State} state
 */
export function getShownMachine({ machines }, state) {
  if (machines.length === 1) return machines[0];
  const selectedClass = state.classes.find(({ id }) => id === state.display.machine);
  return machines.find(({ positive }) => positive === selectedClass?.name) ?? null;
}

/**
 * The latest result, if it has machines and the solution is not hidden.
 * @param {{state: State, fit: Fit}} snapshot
 */
export const getShownResult = ({ state, fit: { result } }) =>
  result?.response.status === "ok" && !state.display.hidden ? result : null;

/**
 * The indices of the misclassified points: by the whole classifier or, if one is given, by one machine of several.
 * Those of a one-class machine are its outliers.
 * @param {Result} result
 * @param {Machine | null} machine
 * @param {"training" | "test"} part
 */
export function listMisclassified(result, machine, part) {
  const { response, state } = result;
  if (!hasBoundary(state)) return [];
  if (isDensity(state)) {
    if (part === "training") return (response.outliers ?? []).map((row) => result.training[row]);
    return result.test.filter((_, row) => (response.machines[0].probe_g?.[row] ?? -1) < 0);
  }
  const names = getClassNames(state);
  const [predicted, g] =
    part === "test" ? [response.probe_predicted, machine?.probe_g] : [response.predicted, machine?.g];
  return result[part].filter((index, row) => {
    const name = names[state.points[index].class];
    const isPerMachine = machine && g && response.machines.length > 1;
    if (!isPerMachine) return predicted?.[row] !== name;
    const value = g[row];
    return value === null || value >= 0 !== (name === machine.positive);
  });
}

/**
 * Return the continuous pieces of a 1-D graph.
 * @param {Pick<TracedFunction, "curve" | "breaks">} traced
 */
export const splitCurve = ({ curve = [], breaks = [] }) =>
  [0, ...breaks].map((start, index) => curve.slice(start, breaks[index])).filter((piece) => piece.length > 1);

/**
 * @param {State} state
 * @returns {Record<number, string>}
 */
export const getClassNames = (state) => Object.fromEntries(state.classes.map(({ id, name }) => [id, name]));
