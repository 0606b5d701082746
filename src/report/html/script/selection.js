// The page of `learn select`: the score against the number of features, the rankings and the searches.

/**
 * @param {FeatureSelection} selection
 * @returns {View}
 */
function selectionView(selection) {
  const { data, selected, stages, top } = selection;
  const title = `${count(selected.length, "feature")} selected, from ${number(data.features.length)}`;
  const content = [
    heading(
      `Feature selection by ${listOf(stages.map((stage) => stage.method))}`,
      title,
      listOf(selected, 30),
    ),
    tableFacts(data),
    top.length > 0 && el("div.figures", topFeaturesCard(selection)),
    stages.map(stageSections),
    assumptions(data),
  ];
  return { title: "Feature selection", content };
}

/** @param {FeatureSelection} selection */
function topFeaturesCard({ top, learner, split }) {
  const lines = MEASURES.slice(0, 3).map(([measure, label], at) => ({
    label,
    style: `s${at}.dots`,
    points: top.flatMap(({ features, scores }) =>
      scores[measure] === null ? [] : [[features, scores[measure]]],
    ),
  }));
  const series = lines.filter((line) => line.points.length);
  const values = series.flatMap((line) => line.points.map(([, y]) => y));
  const about = `${learner} with the top n features, ranked anew on each part’s training rows; ${split}.`;
  return chartCard("The score against the number of features", about, {
    x: roundAxis("Features", 0, top[top.length - 1].features),
    y: roundAxis("Score on held-out rows", Math.min(...values), Math.max(...values), 0.01),
    height: 300,
    series,
  });
}

/** @param {Stage} stage */
function stageSections({ method, ranked_by, ranking, path, kept }) {
  const most = Math.max(...ranking.map((ranked) => Math.abs(ranked.score ?? 0))) || 1;
  /** @type {Column<Stage["ranking"][number]>[]} */
  const places = [
    { label: "Rank", style: "number", cell: (ranked) => ranking.indexOf(ranked) + 1 },
    {
      label: "Feature",
      style: "main",
      cell: ({ feature }) => [el("code", feature), " ", kept.includes(feature) && tag("kept", "good")],
    },
    {
      label: "",
      style: "extra",
      cell: (ranked) =>
        meter(Math.abs(ranked.score ?? 0) / most, kept.includes(ranked.feature) ? "info" : ""),
    },
    { label: "Score", style: "number", cell: (ranked) => score(ranked.score, 6) },
  ];
  /** @type {Column<Stage["path"][number]>[]} */
  const moves = [
    { label: "Features", style: "number", cell: (move) => move.size },
    {
      label: "Change",
      style: "main",
      cell: ({ added, dropped }) =>
        el("code", listOf([...added.map((name) => `+${name}`), ...dropped.map((name) => `−${name}`)])),
    },
    { label: "Score", style: "number", cell: (move) => score(move.score) },
  ];
  return el(
    "div.columns",
    section(`The ranking of ${method}`, `By ${ranked_by}.`, table(places, ranking)),
    path.length > 0 &&
      section("The search’s path", "It chose by these scores, so they are too high.", table(moves, path)),
  );
}
