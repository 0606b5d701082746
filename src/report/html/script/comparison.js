// Two copies compared: side by side, or as one diff in a narrow window.

/** How many equal lines stay in view beside a difference. */
const CONTEXT_LINES = 3;
/** A comparison of this many lines is shown whole. */
const UNFOLDED_LINES = 30;

/**
 * Where each token of a copy stands, and on which line, counted from zero.
 * @param {CopyCode} code
 */
function tokensOf({ text, tokens }) {
  let [end, line] = [0, 0];
  return runsOf(tokens).flatMap(([length, letter]) => {
    const token = { start: end, text: text.slice(end, (end += length)), line };
    line += token.text.split("\n").length - 1;
    return letter === "t" ? [token] : [];
  });
}

/**
 * The tokens that correspond in two copies of a group, as pairs of positions.
 * @param {CopyCode[]} code
 * @param {number[]} lanes
 * @param {number[]} lengths How many tokens each of the two has.
 */
function counterparts(code, lanes, lengths) {
  const [earlier, later] = lanes[0] < lanes[1] ? [0, 1] : [1, 0];
  const gaps = code[lanes[later]].gaps[lanes[earlier]];
  const [pairs, next] = [/** @type {number[][]} */ ([]), [0, 0]];
  for (let at = 0; at <= gaps.length; at += 3) {
    const [together = lengths[0] - next[0], onlyEarlier = 0, onlyLater = 0] = gaps.slice(at, at + 3);
    for (let done = 0; done < together; done++) pairs.push([next[0]++, next[1]++]);
    next[earlier] += onlyEarlier;
    next[later] += onlyLater;
  }
  return pairs;
}

/**
 * The lines of two copies with their differences marked, and the rows in which they stand together.
 * @param {CopyCode[]} code
 * @param {number[]} lanes
 */
function compared(code, lanes) {
  const tokens = lanes.map((lane) => tokensOf(code[lane]));
  const verdicts = tokens.map((own) => own.map(() => "d"));
  /** @type {number[][]} */
  const anchors = [];
  for (const pair of counterparts(code, lanes, [tokens[0].length, tokens[1].length])) {
    const [a, b] = pair.map((at, side) => tokens[side][at]);
    pair.forEach((at, side) => (verdicts[side][at] = a.text === b.text ? "p" : "r"));
    const last = anchors.at(-1);
    if (a.text && (!last || (last[0] < a.line && last[1] < b.line))) anchors.push([a.line, b.line]);
  }
  const sides = lanes.map((lane, side) => {
    let marks = "";
    tokens[side].forEach(({ start, text, line }, at) => {
      // Differing neighbours on a line share one mark.
      const joins =
        verdicts[side][at] === "d" && verdicts[side][at - 1] === "d" && tokens[side][at - 1].line === line;
      marks = marks.padEnd(start, joins ? "d" : "p") + verdicts[side][at].repeat(text.length);
    });
    return codeLines(code[lane].text, expanded(code[lane].colours), marks);
  });
  return { sides, rows: pairedLines(anchors, [sides[0].length, sides[1].length]) };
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
 * Two copies, with long stretches of equal lines folded.
 * @param {CopyCode[]} code
 * @param {Copy[]} pair
 */
function comparisonView(code, pair) {
  const { sides, rows } = compared(code, [pair[0].lane, pair[1].lane]);
  /** @type {(row: number[], side: number) => number} */
  const numberOf = (row, side) => pair[side].place.start_line + row[side];

  /** @param {number[][]} stretch */
  const sideBySide = (stretch) =>
    stretch.map((row) => {
      const cells = row.map((at, side) => {
        const line = sides[side][at];
        return line
          ? codeRow(line, [numberOf(row, side)], line.marks.includes("d") ? "≠" : " ")
          : el("div.line.none");
      });
      return el("div.pair", cells);
    });
  /** @param {number[][]} stretch */
  const unified = (stretch) =>
    streaks(stretch, ([left, right]) => sides[0][left]?.text === sides[1][right]?.text).flatMap(
      ([isEqual, run]) => {
        if (isEqual)
          return run.map((row) => codeRow(sides[0][row[0]], [numberOf(row, 0), numberOf(row, 1)], " "));
        return pair.flatMap(({ lane }, side) =>
          run.flatMap((row) => {
            const numbers = pair.map((_, column) => column === side && numberOf(row, side));
            return row[side] < 0
              ? []
              : codeRow(sides[side][row[side]], numbers, laneLetter(lane), `only-${side}`);
          }),
        );
      },
    );

  const draw = NARROW.matches ? unified : sideBySide;
  const differs = rows.map((row) => row.some((at, side) => /[dr]/.test(sides[side][at]?.marks ?? "")));
  /** @type {(row: number[], at: number) => boolean} */
  const isNeeded = (_, at) =>
    rows.length <= UNFOLDED_LINES ||
    at < CONTEXT_LINES ||
    differs.slice(at - CONTEXT_LINES, at + CONTEXT_LINES + 1).includes(true);
  const parts = streaks(rows, isNeeded).map(([needed, stretch]) => {
    if (needed || stretch.length < 2 * CONTEXT_LINES) return draw(stretch);
    const unfold = () => {
      const lines = el("div", draw(stretch));
      fold.replaceWith(lines);
      focusOn(lines);
    };
    const fold = button(`Show ${count(stretch.length, "equal line")}`, unfold, { class: "fold" });
    return fold;
  });
  return codeBlock(
    pair.map(({ place }) => place.end_line),
    parts,
  );
}

/**
 * Cuts a list wherever a test's answer changes, and gives each part with its answer.
 * @template T
 * @param {T[]} items
 * @param {(item: T, at: number) => boolean} test
 */
function streaks(items, test) {
  /** @type {[boolean, T[]][]} */
  const parts = [];
  items.forEach((item, at) => {
    const [answer, last] = [test(item, at), parts.at(-1)];
    if (last?.[0] === answer) last[1].push(item);
    else parts.push([answer, [item]]);
  });
  return parts;
}
