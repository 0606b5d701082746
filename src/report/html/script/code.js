// Source code, with the colours and marks that the data gives it.

/**
 * A line less its indentation, which is `indent` columns.
 * @typedef {{indent: number, text: string, colours: string, marks: string}} CodeLine
 */

/** How many equal lines stay in view beside a difference. */
const CONTEXT_LINES = 3;
/** A comparison of this many lines is shown whole. */
const UNFOLDED_LINES = 30;

/** @type {Record<string, string>} */
const SIGN_STYLES = { "-": "removed", "+": "added", "!": "lacking", "\\": "remark", "≠": "differs" };

/**
 * Splits a text into lines, and takes away the indentation that they all have.
 * @param {string} text
 * @param {string} colourRuns
 * @param {string} markRuns
 * @param {string} signs Tells the lines that are remarks rather than code.
 * @returns {CodeLine[]}
 */
function codeLines(text, colourRuns, markRuns, signs = "") {
  const [colours, marks] = [colourRuns, markRuns].map((runs) =>
    runs.replace(/(\d+)(\D)/g, (_, length, letter) => letter.repeat(length)).padEnd(text.length, "p"),
  );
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
 * One row of code: its number, its sign and its text.
 * @param {CodeLine} line
 * @param {number} lineNumber
 * @param {string} sign
 */
function codeRow({ indent, text, colours, marks }, lineNumber, sign) {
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
    `div.line.${SIGN_STYLES[sign] ?? ""}`,
    el("span.gutter", sign !== "\\" && lineNumber),
    el("span.sign", { "-": "−", "\\": "⋮" }[sign] ?? sign),
    set(el("code", el("span.indent", " ".repeat(indent)), ...parts), { "--indent": indent }),
  );
}

/** @param {Excerpt} excerpt */
function excerptView({ text, colours, marks, signs, numbers }) {
  const lines = signs ? codeLines(text, colours, marks, signs) : [];
  return el("div.code", ...lines.map((line, at) => codeRow(line, numbers[at], signs[at])));
}

/**
 * A box of code under a caption.
 * @param {Content} caption
 * @param {...Content} content
 */
function codePanel(caption, ...content) {
  return el("figure.panel", el("figcaption", caption), ...content);
}

/**
 * The lines of two texts that share a row, as [left, right]. A side that has none gets -1.
 * @param {number[][]} anchors Lines that belong together; those after them follow in step.
 * @param {number[]} lengths
 */
function pairedLines(anchors, lengths) {
  const rows = [];
  let [left, right] = [0, 0];
  for (const [leftEnd, rightEnd] of [...anchors, lengths]) {
    while (left < leftEnd || right < rightEnd)
      rows.push([left < leftEnd ? left++ : -1, right < rightEnd ? right++ : -1]);
  }
  return rows;
}

/**
 * A group's first copy beside another, with long stretches of equal lines folded.
 * @param {CopyCode} first
 * @param {CopyCode} other
 * @param {number[]} starts The number of each one's first line.
 */
function comparisonView(first, other, starts) {
  const sides = [first, other].map((copy, side) => codeLines(copy.text, copy.colours, other.marks[side]));
  const rows = pairedLines(other.anchors, [sides[0].length, sides[1].length]);
  /** @param {number[]} row */
  const draw = (row) => {
    const cells = row.map((at, side) => {
      const line = sides[side][at];
      return line
        ? codeRow(line, starts[side] + at, line.marks.includes("d") ? "≠" : " ")
        : el("div.line.none");
    });
    return el("div.pair", cells);
  };
  const differs = rows.map((row) => row.some((at, side) => /[dr]/.test(sides[side][at]?.marks ?? "")));
  const inView = rows.map(
    (_, at) =>
      rows.length <= UNFOLDED_LINES ||
      at < CONTEXT_LINES ||
      differs.slice(at - CONTEXT_LINES, at + CONTEXT_LINES + 1).includes(true),
  );
  const view = el("div.code.comparison");
  for (const { 0: run, index } of inView
    .map(Number)
    .join("")
    .matchAll(/0{6,}|./g)) {
    const hidden = () => rows.slice(index, index + run.length).map(draw);
    const fold = button(`Show ${count(run.length, "equal line")}`, () => fold.replaceWith(...hidden()), {
      class: "fold",
    });
    view.append(...(run.length > 1 ? [fold] : hidden()));
  }
  return view;
}
