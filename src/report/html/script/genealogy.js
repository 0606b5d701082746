// One genealogy: its timeline, the chosen step, and its copies' code.

/**
 * @param {ScanReport} report
 * @param {string} id
 * @returns {View}
 */
function genealogyView(report, id) {
  const genealogy = report.genealogies.listed.find((one) => one.id === id);
  if (!genealogy) return notFound("genealogy");
  const { alive, patterns, span, risk, size } = genealogy;
  const names = copyNames(genealogy);
  const trail = [
    link(address("genealogies"), "Genealogies"),
    el("code", id),
    patterns.inconsistent ? tag("harmful", "warn") : null,
    !alive && tag("ended"),
  ];
  const title = [
    el("code", names.slice(0, 2).join(", ")),
    names.length > 2 && ` and ${names.length - 2} more`,
  ];
  const [history, copies] = [historySection(report, genealogy), copiesSection(report, genealogy)];
  const content = [
    heading(trail, title),
    facts([
      ["Group", `${count(size, "copy")}, ${count(genealogy.tokens, "token")}`],
      ["Clone type", `Type-${genealogy.type}, ${likeness(genealogy)}`],
      ["First in", releaseLabel(report.releases[span[0]])],
      ["Last in", !alive && releaseLabel(report.releases[span[2]])],
      ["Inconsistent steps", number(patterns.inconsistent ?? 0)],
      ["Risk", risk && [el("b", chance(risk.probability)), " ", el("span.faint", risk.reasons.join("; "))]],
    ]),
    history.node,
    copies.node,
  ];
  return {
    title: listOf(names, 3),
    content,
    update: (settings) => [history, copies].forEach((part) => part.update(settings)),
  };
}

/**
 * The timeline and the step, as the settings `line`, `step` and `lanes` choose them.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 */
function historySection(report, genealogy) {
  const { releases } = report;
  if (!genealogy.steps.length) {
    const show = command(`clonefate show ${genealogy.id}${report.flags}`);
    return {
      node: section("Timeline", "It did not fit into this report. This prints it:", show),
      update() {},
    };
  }
  const ends = linesOf(report, genealogy);
  const [card, detail] = [el("div.card.history"), el("div")];
  let scrolled = 0;

  /** @param {URLSearchParams} settings */
  const update = (settings) => {
    const asked = genealogy.steps.find((step) => releases[step.release].name === settings.get("step"));
    const end =
      ends.find((at) => releases[at].name === settings.get("line")) ??
      (asked ? lineEnd(report, asked.release) : ends[0]);
    const stops = stopsAlong(report, genealogy, end);
    const steps = stops.map((stop) => stop.step);
    const chosen = asked && steps.includes(asked) ? asked : mostTelling(report, genealogy, steps);
    const { picture, footer } = timelineView(report, genealogy, stops, chosen, settings.has("lanes"));
    fill(
      card,
      (ends.length > 1 || end !== report.tip) && lineChoice(report, genealogy, ends, end),
      picture,
      footer,
    );
    fill(detail, stepView(report, genealogy, chosen));
    picture.scrollLeft = scrolled;
    reveal(picture, byId(`step-${chosen.release}`));
    picture.addEventListener("scroll", () => (scrolled = picture.scrollLeft));
  };
  return {
    node: section("Timeline", "One lane for each copy. Choose a step to see its edits.", card, detail),
    update,
  };
}

/**
 * The step that a timeline opens at: the latest with an open missed fix, or else the latest of the weightiest kind.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {Step[]} steps
 */
function mostTelling({ findings, releases }, { id }, steps) {
  const open = findings.listed.filter(
    (one) => one.genealogy === id && one.state === "open" && one.level !== "note",
  );
  return (
    steps.findLast((step) => open.some((finding) => finding.made.release === releases[step.release].name)) ??
    steps.findLast((step) => step.patterns.includes("inconsistent")) ??
    steps.findLast((step) => step.changes) ??
    steps[steps.length - 1]
  );
}

/**
 * Scrolls a timeline sideways, if that is needed to see a column.
 * @param {HTMLElement} picture
 * @param {HTMLElement} column
 */
function reveal(picture, column) {
  const [frame, box] = [picture, column].map((element) => element.getBoundingClientRect());
  const left = frame.left + (picture.firstElementChild?.clientWidth ?? 0);
  if (box.left < left || box.right > frame.right)
    picture.scrollLeft += (box.left + box.right - left - frame.right) / 2;
}

/**
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {number[]} ends
 * @param {number} end
 */
function lineChoice(report, { steps }, ends, end) {
  const own = steps.map((step) => lineEnd(report, step.release));
  const options = ends.map((at) => {
    const { name } = report.releases[at];
    const size = count(own.filter((other) => other === at).length, "step");
    const label = `${at === report.tip ? "The way" : "Side branch"} to ${name} (${size})`;
    return set(el("option", label), { value: name, selected: at === end });
  });
  const select = set(el("select", options), {
    id: "choose-line",
    change: (event) => go({ line: event.target.value, step: null }),
  });
  const aside = count(ends.filter((at) => at !== report.tip).length, "side branch");
  return el(
    "header",
    el("label.field.inline", el("span", "Line of releases"), select),
    el("span.faint", `It has steps on ${aside}.`),
  );
}

/**
 * The latest copies, and the first of them beside the one that the setting `with` names.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 */
function copiesSection(report, { id, lanes, size, span, code = [], alive, copies }) {
  const places = lanes.slice(0, size).map(([file, name, first, last], lane) => {
    const path = report.genealogies.paths[file];
    return { lane, name, first, label: () => pathLabel(path, `${first}–${last}`) };
  });
  /** @type {Column<(typeof places)[number]>[]} */
  const columns = [
    { label: "Copy", cell: ({ lane }) => laneBadge(lane) },
    { label: "Function", style: "extra", cell: ({ name }) => el("code", name) },
    { label: "Place", style: "main", cell: ({ label }) => label() },
  ];
  const list = el(
    "details",
    el("summary", `Where the ${number(places.length)} copies are`),
    table(columns, places),
  );
  const others = places.slice(1, code.length);
  const other = choice(
    "with",
    "Compare A with",
    others.map(({ lane, name }) => [laneLetter(lane), `${laneLetter(lane)}: ${name}`]),
  );
  const comparison = el("div");
  const key = el(
    "ul.legend",
    el("li", el("mark", "code"), "only in this copy"),
    el("li", el("mark.renamed", "name"), "spelt differently"),
  );
  const why = alive
    ? "Their code did not fit into this report."
    : "This report holds the code of living groups only.";
  const node = section(
    `The copies in ${report.releases[span[2]].name}`,
    others.length
      ? code.length < size && `This report holds the code of the first ${code.length}.`
      : `${why} This prints it:`,
    others.length
      ? [el("div.filters.apart", others.length > 1 && other.node, key), comparison]
      : command(`clonefate show ${id}${report.flags}`),
    (size > 2 || !others.length) && set(list, { open: !others.length && size <= FEW_LANES }),
    copies > lanes.length &&
      notes([`Of the ${number(copies)} copies that it ever had, this report follows ${lanes.length}.`]),
  );
  let shown = "";

  /** @param {URLSearchParams} settings */
  const update = (settings) => {
    const letter = other.read(settings);
    const second = others.find(({ lane }) => laneLetter(lane) === letter);
    if (!second || letter === shown) return;
    shown = letter;
    const captions = [places[0], second].map(({ lane, label }) => el("span", laneBadge(lane), label()));
    const view = comparisonView(code[0], code[second.lane], [places[0].first, second.first]);
    fill(comparison, set(el("div.two-copies", codePanel(captions, view)), { tabindex: 0 }));
  };
  return { node, update };
}
