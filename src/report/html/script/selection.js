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
    el("p.verdict", stages.map(whyKept).join(" ")),
    tableFacts(data),
    top.length > 0 && el("div.figures", topFeaturesCard(selection)),
    stages.map(stageSections),
    assumptions(data),
  ];
  return { title: "Feature selection", content };
}

/** @param {FeatureSelection} selection */
function topFeaturesCard({ top, learner, split, stages: [first] }) {
  const lines = MEASURES.slice(0, 3).map(([measure, label], at) => ({
    label,
    style: `s${at}.dots`,
    points: top.flatMap(({ features, scores }) =>
      scores[measure] === null ? [] : [[features, scores[measure]]],
    ),
  }));
  const series = lines.filter((line) => line.points.length);
  const values = series.flatMap((line) => line.points.map(([, y]) => y));
  const about = `${learner} with the top n features, ranked anew on each part’s training rows; ${split}. ${aucMeaning("a positive row", "a negative one")}`;
  return chartCard("The score against the number of features", about, {
    x: roundAxis("Features", 0, top[top.length - 1].features),
    y: roundAxis("Score on held-out rows", Math.min(...values), Math.max(...values), 0.01),
    height: 300,
    series,
    marker: { x: first.kept.length, label: `${first.method} kept ${number(first.kept.length)}` },
  });
}

/**
 * Why a stage kept as many features as it did.
 * @param {Stage} stage
 */
function whyKept({ method, ranking, path, kept }) {
  const size = number(kept.length);
  if (method === "pca") {
    const share = ranking.reduce((sum, ranked) => sum + (ranked.score ?? 0), 0);
    return `pca kept ${count(kept.length, "component")}: the fewest that cover the share of the variance that was asked for, here ${percent(share)}.`;
  }
  const best = bestMove(path, kept);
  if (!best)
    return `${method} kept the top ${size} of ${number(ranking.length)}, as its setting “keep” asks, whatever they score.`;
  const added = kept.length - best.size;
  const besides =
    added > 0
      ? `, and ${number(added)} that ${added > 1 ? "tell" : "tells"} more of the class than of any kept feature`
      : "";
  return `${method} kept ${size}: the subset of ${number(best.size)} with the best score that its search found (${score(best.score)})${besides}.`;
}

/**
 * The subset that a search kept: the smallest with the best score.
 * @param {Stage["path"]} path
 * @param {string[]} kept
 */
function bestMove(path, kept) {
  const moves = path.filter((move) => move.size <= kept.length);
  return moves.sort((a, b) => (b.score ?? 0) - (a.score ?? 0) || a.size - b.size).at(0);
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
      style: "picture",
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
    {
      label: "Score",
      style: "number",
      cell: (move) => [move === bestMove(path, kept) && tag("best", "good"), " ", score(move.score)],
    },
  ];
  return el(
    "div.columns",
    section(`The ranking of ${method}`, `By ${ranked_by}.`, table(places, ranking)),
    path.length > 0 &&
      section("The search’s path", "It chose by these scores, so they are too high.", table(moves, path)),
  );
}
