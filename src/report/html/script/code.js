// Source code, with the colours and marks that the data gives it.

/**
 * A line less its indentation, which is `indent` columns.
 * @typedef {{indent: number, text: string, colours: string, marks: string}} CodeLine
 */

/** @type {Record<string, string>} */
const SIGN_STYLES = {
  "-": "removed",
  "+": "added",
  "!": "lacking",
  ">": "anchor",
  "\\": "remark",
  "≠": "differs",
};

/**
 * Reads runs such as `4pk` as lengths and letters.
 * @param {string} runs
 * @returns {[number, string][]}
 */
function runsOf(runs) {
  return [...runs.matchAll(/(\d*)(\D)/g)].map(([, length, letter]) => [Number(length || 1), letter]);
}

/**
 * A letter for each character that runs cover.
 * @param {string} runs
 */
function expanded(runs) {
  return runsOf(runs)
    .map(([length, letter]) => letter.repeat(length))
    .join("");
}

/**
 * Splits a text into lines, and takes away the indentation that they all have.
 * @param {string} text
 * @param {string} colours A letter for each character, but for plain ones at the end.
 * @param {string} marks The same.
 * @param {string} signs Tells the lines that are remarks rather than code.
 * @returns {CodeLine[]}
 */
function codeLines(text, colours, marks, signs = "") {
  [colours, marks] = [colours, marks].map((letters) => letters.padEnd(text.length, "p"));
  // Code that indents some levels with spaces and others with tabs was written for tabs of eight.
  const tab = " ".repeat(/^ {4,}\S/m.test(text) && /^\t/m.test(text) ? 8 : 4);
  let start = 0;
  const lines = text.split("\n").map((line) => {
    const lead = line.slice(0, line.length - line.trimStart().length);
    const [from, to] = [start + lead.length, start + lead.length + line.trim().length];
    start += line.length + 1;
    const indent = lead.replaceAll("\t", tab).length;
    return {
      indent,
      text: text.slice(from, to),
      colours: colours.slice(from, to),
      marks: marks.slice(from, to),
    };
  });
  const code = lines.filter((line, at) => line.text && signs[at] !== "\\");
  const common = code.reduce((least, line) => Math.min(least, line.indent), Infinity);
  return lines.map((line) => ({ ...line, indent: Math.max(0, line.indent - common) }));
}

/**
 * One row of code: a gutter for each version, its sign and its text.
 * @param {CodeLine} line
 * @param {(number | false)[]} numbers
 * @param {string} sign
 * @param {string} style
 */
function codeRow({ indent, text, colours, marks }, numbers, sign, style = SIGN_STYLES[sign] ?? "") {
  // A line that is new or gone as a whole is told by its sign.
  const marked = "+-".includes(sign) && !marks.includes("p") ? "p".repeat(marks.length) : marks;
  const parts = [...marked.matchAll(/(.)\1*/g)].map(({ 0: run, index: from }) => {
    const tokens = [...colours.slice(from, from + run.length).matchAll(/(.)\1*/g)].map(
      ({ 0: colour, index }) => {
        const token = text.slice(from + index, from + index + colour.length);
        return colour[0] === "p" ? token : el(`span.${colour[0]}`, token);
      },
    );
    return run[0] === "p" ? tokens : el(run[0] === "r" ? "mark.renamed" : "mark", tokens);
  });
  return el(
    `div.line.${style}`,
    numbers.map((lineNumber) => el("span.gutter", lineNumber)),
    el("span.sign", { "-": "−", ">": "▸", "\\": "⋮" }[sign] ?? sign),
    set(el("code", el("span.indent", " ".repeat(indent)), ...parts), { "--indent": indent }),
  );
}

/**
 * Rows of code, with gutters wide enough for these numbers.
 * @param {number[]} numbers
 * @param {Content} rows
 */
function codeBlock(numbers, rows) {
  return set(el("div.code", rows), { "--digits": Math.max(3, ...numbers.map((one) => String(one).length)) });
}

/**
 * Where lines were removed, their numbers from before the edit have a gutter of their own.
 * @param {Excerpt} excerpt
 */
function excerptView({ text, colours, marks, signs, numbers }) {
  const lines = signs ? codeLines(text, expanded(colours), expanded(marks), signs) : [];
  const rows = lines.map((line, at) => {
    const [before, after] = [signs[at] === "-", !"-\\".includes(signs[at])].map((has) => has && numbers[at]);
    return codeRow(line, signs.includes("-") ? [before, after] : [after], signs[at]);
  });
  return codeBlock(numbers, rows);
}

/**
 * Explains the two gutters, where excerpts have them.
 * @param {Excerpt[]} excerpts
 */
function gutterKey(excerpts) {
  return excerpts.some(({ signs }) => signs.includes("-")) && el("p.key", "Line numbers: before, and after");
}

/**
 * A box of code under a caption.
 * @param {Content} caption
 * @param {...Content} content
 */
function codePanel(caption, ...content) {
  return el("figure.panel", el("figcaption", caption), ...content);
}
