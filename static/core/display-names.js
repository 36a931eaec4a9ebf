/** The translated names of what the manifest lists. An item that the catalogue lacks shows its name in the manifest. */

import { findMessage } from "./i18n.js";
import { getFeatures, getKernel, getLearner } from "./manifest.js";

/** @import { Parameter } from "./manifest.js" */

/** @param {string} type */
export const getLearnerName = (type) => findMessage(`learners.${type}`) ?? getLearner(type).title;

/** @param {string} type */
export const getKernelName = (type) => findMessage(`kernels.${type}`) ?? getKernel(type).title;

/** @param {string} type */
export const getBasisName = (type) => findMessage(`features.${type}`) ?? getFeatures(type).title;

/** @param {string} label A parameter's label, or a switch's name. */
export const getParameterLabel = (label) => findMessage(`parameters.${label}`) ?? label;

/**
 * Return what a null value of `parameter` means, such as "hard margin".
 * @param {Parameter} parameter
 */
export const getNullLabel = (parameter) =>
  findMessage(`parameters.${parameter.switch?.name}Null`) ??
  getParameterLabel(parameter.switch?.name ?? parameter.label);

/** @param {string} task */
export const getTaskName = (task) => findMessage(`tasks.${task}`) ?? task;

/** @param {string} shape */
export const getExampleName = (shape) => findMessage(`examples.${shape}`) ?? shape;

/** @param {{scale: string}} state */
export const getScaleName = ({ scale }) => findMessage(`scales.${scale}`) ?? scale;
