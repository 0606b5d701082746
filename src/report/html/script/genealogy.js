// One genealogy: its timeline, the chosen step, and its copies' code.

/**
 * @param {ScanReport} report
 * @param {List<Genealogy>} list The list that leads to it.
 * @param {string} id
 * @returns {View}
 */
function genealogyView(report, list, id) {
  const genealogy = report.genealogies.listed.find((one) => one.id === id);
  if (!genealogy) return notFound("genealogy");
  const { alive, patterns, span, risk, size } = genealogy;
  const names = copyNames(genealogy);
  const { back, pager } = listTrail(list, genealogy);
  const trail = [
    back,
    el("code", id),
    patterns.inconsistent ? tag("harmful", "warn") : null,
    !alive && tag("ended"),
    pager,
  ];
  const title = [
    el("code", names.slice(0, 2).join(", ")),
    names.length > 2 && ` and ${names.length - 2} more`,
  ];
  const copies = copiesOf(report, genealogy);
  const parts = [historySection(report, genealogy, copies), copiesSection(report, genealogy, copies)];
  const content = [
    heading(trail, title),
    facts([
      ["Group", `${count(size, "copy")}, ${count(genealogy.tokens, "token")}`],
      ["Clone type", `Type-${genealogy.type}, ${likeness(genealogy)}`],
      ["First in", releaseLabel(report.releases[span[0]])],
      ["Last in", !alive && releaseLabel(report.releases[span[2]])],
      ["Inconsistent steps", number(patterns.inconsistent ?? 0)],
      ["Risk", risk && [el("b", chance(risk.probability)), ": ", el("span.faint", risk.reasons.join("; "))]],
    ]),
    ...parts.map((part) => part.node),
  ];
  return {
    title: listOf(names, 3),
    content,
    update: (settings) => parts.forEach((part) => part.update(settings)),
  };
}

/**
 * The timeline and the step, as the settings `line`, `step` and `lanes` choose them.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {Copy[]} copies
 */
function historySection(report, genealogy, copies) {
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
    // A step before the fork lies on several lines, so choosing one keeps the line.
    const line = end === report.tip ? null : releases[end].name;
    const { picture, footer } = timelineView(report, copies, {
      stops,
      line,
      chosen,
      allLanes: settings.has("lanes"),
    });
    fill(
      card,
      (ends.length > 1 || end !== report.tip) && lineChoice(report, genealogy, ends, end),
      picture,
      footer,
    );
    fill(detail, stepView(report, genealogy, copies, chosen));
    picture.scrollLeft = scrolled;
    reveal(picture, byId(`step-${chosen.release}`));
    const follow = () => {
      scrolled = picture.scrollLeft;
      picture.classList.toggle("scrolled", scrolled > 0);
    };
    picture.addEventListener("scroll", follow);
    follow();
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
  const open = strongFindings(findings).filter((one) => one.genealogy === id);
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
  const names = shortReleaseNames(report.releases);
  const options = ends.map((at) => {
    const { name } = report.releases[at];
    const size = count(own.filter((other) => other === at).length, "step");
    const label = `${at === report.tip ? "The way" : "Side branch"} to ${names[at]} (${size})`;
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
 * The latest copies, and the two of them that the settings `copy` and `with` name.
 * @param {ScanReport} report
 * @param {Genealogy} genealogy
 * @param {Copy[]} all
 */
function copiesSection(report, { id, size, span, code = [], alive, copies }, all) {
  const [latest, readable] = [all.slice(0, size), all.slice(0, code.length)];
  /** @param {Copy} copy */
  const where = ({ place }) => pathLabel(place.path, `${place.start_line}–${place.end_line}`);
  /** @type {Column<Copy>[]} */
  const columns = [
    { label: "Copy", cell: ({ lane }) => laneBadge(lane) },
    {
      label: "Function and place",
      style: "main",
      cell: (copy) => [el("code", copy.name), el("div.detail", where(copy))],
    },
  ];
  const list = el(
    "details",
    el("summary", `Where the ${number(latest.length)} copies are`),
    table(columns, latest),
  );
  const { names, files } = shortLabels(readable, NARROW.matches ? 18 : 34);
  const options = readable.map(({ lane, line }) => {
    // What all have in common tells none apart.
    const [name, file] = [names, files].map((own) => new Set(own).size > 1 && own[lane]);
    const label = [name, (file || "") + (file ? line : line.replace(":", "line "))]
      .filter(Boolean)
      .join(" · ");
    return /** @type {[string, string]} */ ([laneLetter(lane), `${laneLetter(lane)}: ${label}`]);
  });
  const menus = [choice("copy", "Compare", options), choice("with", "with", options)];
  const comparison = el("div.comparison");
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
    code.length
      ? code.length < size && `This report holds the code of the first ${code.length}.`
      : `${why} This prints it:`,
    code.length
      ? [el("div.filters.apart", code.length > 2 && menus.map((menu) => menu.node), key), comparison]
      : command(`clonefate show ${id}${report.flags}`),
    (size > 2 || !code.length) && set(list, { open: !code.length && size <= FEW_LANES }),
    copies > all.length &&
      notes([`Of the ${number(copies)} copies that it ever had, this report follows ${all.length}.`]),
  );
  let shown = "";

  /** @param {URLSearchParams} settings */
  const update = (settings) => {
    const first = menus[0].read(settings);
    const letters = [first, menus[1].read(settings, first === "A" ? "B" : "A")];
    const pair = letters.flatMap((letter) => readable.filter(({ lane }) => laneLetter(lane) === letter));
    const wanted = JSON.stringify([letters, NARROW.matches]);
    if (pair.length < 2 || wanted === shown) return;
    shown = wanted;
    if (pair[0] === pair[1])
      return fill(comparison, emptyState(`Both are ${first}`, "Choose two different copies."));
    const captions = pair.map((copy, side) =>
      el(`span.only-${side}`, laneBadge(copy.lane), el("span", el("code", copy.name), " ", where(copy))),
    );
    fill(comparison, codePanel(captions, comparisonView(code, pair)));
  };
  return { node, update };
}
