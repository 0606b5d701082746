// The page of `learn evaluate`: the comparison of learners, and their curves.

/** How many curves a chart can tell apart. */
const MOST_CURVES = 7;

/**
 * @param {Evaluation} evaluation
 * @returns {View}
 */
function evaluationView(evaluation) {
  const { data, protocol, split, baselines } = evaluation;
  const ranked = evaluation.results.toSorted((a, b) => (b.scores.auc ?? 0) - (a.scores.auc ?? 0));
  const [best] = ranked;
  const name = `${capitalised(protocol)} protocol`;
  const bar = Math.max(0.5, ...baselines.map((baseline) => baseline.scores.auc ?? 0));
  const figure = `${best.name} ${ranked.length > 1 ? "leads, with" : "has"} an AUC of ${score(best.scores.auc)}`;
  const isWeak = best.not_above_baseline.includes("auc");
  const title = isWeak
    ? `${ranked.length > 1 ? "No learner beats" : `${best.name} does not beat`} a trivial baseline`
    : figure;
  const lead = [
    isWeak && `${figure}. `,
    `The best trivial baseline has ${score(bar)}. `,
    aucMeaning("a positive row", "a negative one"),
    protocol === "published" &&
      " Under this protocol the steps see the test rows, so scores may come out too high.",
    ...evaluation.leaks.map((leak) => ` Leak: ${leak}`),
  ];
  const [comparison, outcomes] = [el("div"), [...ranked, ...baselines]];
  const parts = evaluation.parts.length * evaluation.repeats;
  const spread = parts > 1 && `± is the standard deviation over the ${parts} parts.`;
  const held = capitalised(split) + (evaluation.repeats > 1 ? `, ${evaluation.repeats} times` : "");
  const content = [
    heading([tag(name, protocol === "honest" ? "info" : "warn"), held], title, lead),
    tableFacts(data),
    best.curves.roc.length > 0 && curveCards(evaluation, ranked),
    section("The comparison", spread, comparison),
    differenceSection(evaluation.comparisons, best),
    section(
      "The confusion matrices",
      `Over all test rows${evaluation.repeats > 1 ? " of the first repeat" : ""}.`,
      table(confusionColumns(), outcomes),
    ),
    assumptions(data),
  ];
  const columns = scoreColumns(evaluation);
  return {
    title: name,
    content,
    update: (settings) => fill(comparison, sortableTable(columns, outcomes, settings)),
  };
}

/**
 * @param {Evaluation} evaluation
 * @param {Outcome[]} ranked
 */
function curveCards({ data, baselines }, ranked) {
  const shown = [...ranked.slice(0, MOST_CURVES), ...baselines.slice(1, 2)];
  /** @param {"roc" | "precision_recall"} curve */
  const lines = (curve) =>
    shown
      .map((outcome, at) => ({ label: outcome.name, style: `s${at}`, points: outcome.curves[curve] }))
      .filter((series) => series.points.length);
  const which = ranked.length > MOST_CURVES ? `The best ${MOST_CURVES} of ${ranked.length} by AUC. ` : "";
  const { true_positives, false_negatives, false_positives, true_negatives } = ranked[0].confusion;
  const positives = true_positives + false_negatives;
  const share = positives / (positives + false_positives + true_negatives || data.rows);
  return el(
    "div.figures",
    chartCard("ROC", `${which}Nearer the top left is better.`, {
      x: shareAxis("False positive rate"),
      y: shareAxis("Recall"),
      height: 320,
      series: [...lines("roc"), guide("Chance", 0, 1)],
    }),
    chartCard("Precision and recall", `${which}Nearer the top right is better.`, {
      x: shareAxis("Recall"),
      y: shareAxis("Precision"),
      height: 320,
      series: [...lines("precision_recall"), guide("Chance", share, share)],
    }),
  );
}

/**
 * @param {Evaluation} evaluation
 * @returns {Column<Outcome>[]}
 */
function scoreColumns({ results, baselines, parts, repeats }) {
  /** @param {Outcome} outcome */
  const name = (outcome) => {
    const weak = outcome.not_above_baseline.map((measure) => measure.toUpperCase()).join(" or ");
    const remark = baselines.includes(outcome)
      ? "a trivial baseline"
      : weak && `▲ no better than a baseline on ${weak}`;
    return [outcome.name, el("div.detail", remark)];
  };
  const measures = MEASURES.map(([measure, label]) => {
    const best = Math.max(...results.map((outcome) => outcome.scores[measure] ?? 0));
    /** @param {Outcome} outcome */
    const cell = ({ scores, spread }) => [
      el(scores[measure] === best && results.length > 1 ? "b" : "span", score(scores[measure])),
      parts.length * repeats > 1 &&
        spread[measure] !== null &&
        el("span.aside", `±${score(spread[measure], 2)}`),
    ];
    return {
      label,
      style: "number.extra",
      cell,
      key: (/** @type {Outcome} */ outcome) => outcome.scores[measure] ?? -1,
    };
  });
  return [
    { label: "Learner", style: "main", cell: name, key: (outcome) => outcome.name },
    {
      label: "",
      style: "picture",
      cell: (outcome) => meter(outcome.scores.auc ?? 0, baselines.includes(outcome) ? "" : "info"),
    },
    ...measures,
  ];
}

/**
 * The paired tests of the leader against each of the others.
 * @param {PairedTest[]} all
 * @param {Outcome} best
 */
function differenceSection(all, { name }) {
  const tests = all.filter(({ first, second }) => first === name || second === name);
  if (!tests.length) return null;
  /** @type {Column<PairedTest>[]} */
  const columns = [
    { label: "Difference of", style: "main", cell: ({ first, second }) => `${first} less ${second}` },
    { label: "Mean", style: "number.extra", cell: ({ difference }) => score(difference) },
    {
      label: "95% interval",
      style: "number.extra",
      cell: ({ interval }) => interval.map((end) => score(end)).join(" to "),
    },
    {
      label: "Holm’s p",
      style: "number.extra",
      cell: ({ p_holm }) => (p_holm !== null && p_holm < 0.001 ? "<0.001" : score(p_holm)),
    },
  ];
  const { measure, test, pairs } = tests[0];
  const label = MEASURES.find(([key]) => key === measure)?.[1] ?? measure;
  return section(
    "Could the differences be chance?",
    `${label}, by the ${test} test on ${count(pairs, "pair")}. The smaller p is, the less chance explains them.`,
    table(columns, tests),
  );
}

/** @returns {Column<Outcome>[]} */
function confusionColumns() {
  /** @type {Column<Outcome>[]} */
  const counts = ["true_positives", "false_positives", "false_negatives", "true_negatives"].map((field) => ({
    label: capitalised(field.replace("_", " ")),
    style: "number.extra",
    cell: ({ confusion }) => number(confusion[field]),
  }));
  return [
    { label: "Learner", style: "main", cell: (outcome) => outcome.name },
    ...counts,
    { label: "Features", style: "number", cell: ({ features }) => number(Math.round(features * 10) / 10) },
  ];
}
