/** Readers that validate untrusted JSON and supply defaults for omitted fields. */

import { createTranslator } from "./i18n.js";
import { toNumber } from "./numbers.js";

const t = createTranslator("schema");

/**
 * @template T
 * @typedef {(value: unknown, path: string) => T} Reader
 */

/** A state, link or file that cannot be opened. Its message is translated for the user. */
export class StateError extends Error {}

/**
 * @param {string} path
 * @returns {never}
 */
export function throwInvalid(path) {
  throw new StateError(t("invalid", { field: path.slice(0, 80) || "JSON" }));
}

/**
 * @template T
 * @param {(value: any) => boolean} isValid
 * @param {T} [fallback] Without one, the value is required.
 * @returns {Reader<T>}
 */
export const createReader = (isValid, fallback) => (value, path) => {
  if (value === undefined && fallback !== undefined) return fallback;
  return isValid(value) ? /** @type {T} */ (value) : throwInvalid(path);
};

/** @type {(fallback: boolean) => Reader<boolean>} */
export const createBooleanReader = (fallback) => createReader((value) => typeof value === "boolean", fallback);

/** @type {(maxLength: number, fallback?: string) => Reader<string>} */
export const createStringReader = (maxLength, fallback) =>
  createReader((value) => typeof value === "string" && [...value].length <= maxLength, fallback);

/** @type {(low: number, high: number, fallback?: number) => Reader<number>} */
export const createNumberReader = (low, high, fallback) =>
  createReader((value) => typeof value === "number" && value >= low && value <= high, fallback);

/** @type {(low: number, high: number, fallback?: number) => Reader<number>} */
export const createIntegerReader = (low, high, fallback) =>
  createReader((value) => Number.isInteger(value) && value >= low && value <= high, fallback);

/** @type {(low: number, high: number, fallback?: number) => Reader<number | string>} */
export const createRealReader = (low, high, fallback) =>
  createReader(
    (value) => {
      const numericValue = ["number", "string"].includes(typeof value) ? toNumber(value) : Number.NaN;
      return numericValue >= low && numericValue <= high;
    },
    /** @type {number | string | undefined} */ (fallback),
  );

/**
 * @template {string} T
 * @param {readonly T[]} options
 * @param {T} fallback
 * @returns {Reader<T>}
 */
export const createEnumReader = (options, fallback) => createReader((value) => options.includes(value), fallback);

/**
 * @template T
 * @param {Reader<T>} read
 * @returns {Reader<T | null>}
 */
export const makeNullable = (read) => (value, path) => (value == null ? null : read(value, path));

/**
 * Make a reader for a field that is omitted from the result unless it is given.
 * @template T
 * @param {Reader<T>} read
 * @returns {Reader<T | undefined>}
 */
export const makeOptional = (read) => (value, path) => (value === undefined ? undefined : read(value, path));

/**
 * @template T
 * @param {Reader<T>} read
 * @param {number} minLength
 * @param {number} maxLength
 * @param {unknown[]} [fallback]
 * @returns {Reader<T[]>}
 */
export const createArrayReader =
  (read, minLength, maxLength, fallback) =>
  (value = fallback, path = "") =>
    Array.isArray(value) && value.length >= minLength && value.length <= maxLength
      ? value.map((item, index) => read(item, `${path}[${index}]`))
      : throwInvalid(path);

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * @template {Record<string, Reader<unknown>>} Fields
 * @param {Fields} fields
 * @returns {Reader<{[Name in keyof Fields]: ReturnType<Fields[Name]>}>}
 */
export const createObjectReader =
  (fields) =>
  (value = {}, path = "") => {
    if (!isObject(value)) return throwInvalid(path);
    const prefix = path && `${path}.`;
    for (const name of Object.keys(value)) if (!Object.hasOwn(fields, name)) throwInvalid(prefix + name);
    /** @type {any} */
    const result = {};
    for (const name in fields) {
      const field = fields[name](value[name], prefix + name);
      if (field !== undefined) result[name] = field;
    }
    return result;
  };
