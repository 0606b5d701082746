// Numbers, dates and names as people read them.

/** @param {number} value */
function number(value) {
  return NUMBERS.format(value);
}

const NUMBERS = new Intl.NumberFormat("en-US");

/**
 * "1 copy", "2 copies".
 * @param {number} value
 * @param {string} noun
 */
function count(value, noun) {
  const plural = noun.replace(/([^a])y$/, "$1ie").replace(/(x|ch)$/, "$1e") + "s";
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

/** @param {number} share */
function percent(share) {
  return `${Math.round(share * 100)}%`;
}

/**
 * A probability, never rounded to a certainty.
 * @param {number} probability
 */
function chance(probability) {
  return probability < 0.005 ? "<1%" : percent(Math.min(probability, 0.99));
}

/**
 * A score between 0 and 1, or a dash where it is not defined.
 * @param {?number} value
 */
function score(value, digits = 3) {
  return value === null ? "–" : value.toFixed(digits);
}

/**
 * A Unix time as a UTC calendar date.
 * @param {?number} seconds
 */
function date(seconds) {
  return seconds === null ? "" : (new Date(seconds * 1000).toJSON() ?? "?").split("T")[0];
}

/** @param {number} days */
function duration(days) {
  if (days >= 730) return `${(days / 365.25).toFixed(1)} years`;
  return days === 0 ? "less than a day" : count(days, "day");
}

/** @param {string} text */
function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * Some words with a capital and a full stop.
 * @param {string} words
 */
function sentence(words) {
  return capitalised(words).replace(/[^.]$/, "$&.");
}

/** @param {string} pattern */
function patternName(pattern) {
  return pattern.replace("_", " ");
}

/**
 * The last part of a path. A folder keeps its slash.
 * @param {string} path
 */
function fileName(path) {
  return path.slice(path.lastIndexOf("/", path.length - 2) + 1);
}

/**
 * A, B, … Z, A1, B1, as `clonefate show` names a genealogy's copies.
 * @param {number} lane
 */
function laneLetter(lane) {
  return String.fromCharCode(65 + (lane % 26)) + (Math.floor(lane / 26) || "");
}

/**
 * "A, B and C", or the first few and a count of the others.
 * @param {string[]} names
 */
function listOf(names, most = 6) {
  const shown =
    names.length > most ? [...names.slice(0, most - 1), `${names.length - most + 1} others`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}` : shown.join("");
}

/**
 * A sentence whose `quoted` parts and --flags are set as code.
 * @param {string} sentence
 * @returns {Child[]}
 */
function prose(sentence) {
  const parts = sentence.split(/(`[^`]+`|--[a-z][a-z-]+)/);
  return parts.map((part, at) => (at % 2 ? el("code", part.replaceAll("`", "")) : part));
}

/**
 * @param {string} positive
 * @param {string} negative
 */
function aucMeaning(positive, negative) {
  return `AUC is the chance that ${positive} is ranked above ${negative}: 0.5 is guessing, and 1 is perfect.`;
}
