/** Translation and number formatting. The page's `lang` attribute is the only record of the current language. */

import { CATALOGUES, DEFAULT_LANGUAGE, NOTATION } from "./manifest.js";

/** @typedef {typeof import("../../app/marginlab/locales/en.json")["page"]} PageCatalogue */
/**
 * @template Key
 * @typedef {Key extends `${infer Stem}_${Intl.LDMLPluralRule}` ? Stem : Key & string} MessageKey Without its plural suffix.
 */

export const LANGUAGES = Object.keys(CATALOGUES);

const PLURAL_RULES = Object.fromEntries(LANGUAGES.map((language) => [language, new Intl.PluralRules(language)]));

export function getLanguage() {
  const { lang } = document.documentElement;
  return LANGUAGES.includes(lang) ? lang : DEFAULT_LANGUAGE;
}

/**
 * @param {keyof typeof import("../../app/marginlab/locales/en.json")["locale"]} name
 * @param {string} [language]
 */
export const getLocaleSetting = (name, language = getLanguage()) => CATALOGUES[language][`locale.${name}`];

let notation = "course";
const SUBSTITUTIONS = Object.entries(NOTATION.substitutions).map(([pattern, text]) => ({
  pattern: new RegExp(pattern, "g"),
  text,
}));

/** The store calls this with the state's notation. @param {string} name */
export function setNotation(name) {
  notation = name;
}

/**
 * Convert `text`, which must hold no user's names, from the course's notation to `target`.
 * @param {string} text
 */
export const applyNotation = (text, target = notation) =>
  target === "standard" ? SUBSTITUTIONS.reduce((result, item) => result.replace(item.pattern, item.text), text) : text;

/** Convert 1/‖w‖ to the margin of the current notation. @param {number} margin */
export const scaleMargin = (margin) => (notation === "standard" ? NOTATION.marginFactor * margin : margin);

/**
 * Return the template page.<key> in the current notation, or undefined if the catalogue has none.
 * @param {string} key
 * @returns {string | undefined}
 */
export function findMessage(key) {
  const catalogue = CATALOGUES[getLanguage()];
  const template = catalogue[`page.${key}_${notation}`] ?? catalogue[`page.${key}`];
  return template && applyNotation(template);
}

/**
 * Create `t` for the messages under page.<namespace>. `values` fills the {{placeholders}}, and `values.count` selects
 * the plural form.
 * @template {Exclude<keyof PageCatalogue, "noscript">} Namespace
 * @param {Namespace} namespace
 * @returns {(key: MessageKey<keyof PageCatalogue[Namespace]>, values?: Record<string, string | number>) => string}
 */
export function createTranslator(namespace) {
  return (key, values = {}) => {
    const path = `${namespace}.${key}`;
    const category = typeof values.count === "number" ? PLURAL_RULES[getLanguage()].select(values.count) : "other";
    const template = findMessage(path) ?? findMessage(`${path}_${category}`) ?? findMessage(`${path}_other`);
    if (template === undefined) throw new RangeError(`the catalogue has no message page.${path}`);
    return template.replace(/\{\{(\w+)\}\}/g, (placeholder, name) => {
      const value = values[name] ?? placeholder;
      return typeof value === "number" ? formatNumber(value) : value;
    });
  };
}

/** @param {string} text */
const localiseNumber = (text) => text.replaceAll(".", getLocaleSetting("decimalSeparator")).replaceAll("-", "−");

/** @param {number} integer */
export const formatSuperscript = (integer) =>
  String(integer).replace(/./g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)] ?? "⁻");

/** @param {number} integer */
export const formatSubscript = (integer) => String(integer).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[Number(digit)]);

/**
 * Format `value` for display: 2.667, −0,5 or 3.052×10⁻⁵. A missing value is a dash.
 * @param {number | null | undefined} value
 * @param {number} [digits] Significant digits; whole numbers under a million keep all theirs.
 */
export function formatNumber(value, digits = 4) {
  if (value == null || Number.isNaN(value)) return "–";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  const magnitude = Math.abs(value);
  if (magnitude !== 0 && (magnitude < 1e-4 || magnitude >= 1e6)) {
    const [mantissa, exponent] = value.toExponential(digits - 1).split("e");
    return `${localiseNumber(String(Number(mantissa)))}×10${formatSuperscript(Number(exponent))}`;
  }
  const rounded = magnitude >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits));
  return localiseNumber(String(rounded));
}

/**
 * "α = 2", or "α ≈ 2.667" where the digits shown are rounded by more than the solver's own error.
 * @param {string} name
 * @param {number} value
 */
export function formatEquation(name, value) {
  const isExact =
    Math.abs(Number(value.toPrecision(4)) - value) <= 1e-9 * Math.abs(value) ||
    (Number.isInteger(value) && Math.abs(value) < 1e6);
  return `${name}\u00a0${isExact ? "=" : "≈"}\u00a0${formatNumber(value)}`;
}

/** @param {number | null | undefined} fraction Between 0 and 1. */
export const formatPercent = (fraction) =>
  fraction == null ? "–" : getLocaleSetting("percentFormat").replace("{{value}}", formatNumber(100 * fraction, 3));

/**
 * Format a stored number or expression at full precision, in input syntax.
 * @param {number | string} real
 */
export const formatReal = (real) => localiseNumber(String(real).replace(/sqrt\(([\d.]+)\)/g, "√$1"));

/**
 * Coordinates as "(0.5, 1)", or "(0,5; 1)" where the comma is the decimal sign.
 * @param {(number | string)[]} position
 */
export const formatPoint = (position) =>
  position.length === 1
    ? `x = ${formatReal(position[0])}`
    : `(${position.map(formatReal).join(getLocaleSetting("decimalSeparator") === "," ? "; " : ", ")})`;
