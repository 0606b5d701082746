// What the pages of `learn evaluate` and `learn select` share.

/** @type {[keyof Scores, string][]} */
const MEASURES = [
  ["auc", "AUC"],
  ["f1", "F1"],
  ["g_mean", "G-mean"],
  ["precision", "Precision"],
  ["recall", "Recall"],
  ["accuracy", "Accuracy"],
];

/** @param {TableOverview} data */
function tableFacts({ rows, positives, features, target: { column, positive } }) {
  return facts([
    ["Rows", number(rows)],
    ["Positive", `${number(positives)} (${percent(positives / rows)})`],
    ["Features", number(features.length)],
    [
      "A row is positive if",
      [el("code", column), positive === `${column} > 0` ? " is above 0" : [" is ", el("code", positive)]],
    ],
  ]);
}

/** @param {TableOverview} data */
function assumptions(data) {
  return data.notes.length > 0 && section("What was assumed", null, notes(data.notes));
}
