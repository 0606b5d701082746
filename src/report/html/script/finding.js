// One missed fix: the edit beside the copy that lacks it, and what to do about it.

/** @param {Finding} finding */
function editBesideCopy({ changed, missed, edit, copy, state }) {
  /** @type {(title: string, place: Place, excerpt: Excerpt) => HTMLElement} */
  const side = (title, place, excerpt) =>
    codePanel(
      [el("strong", title), pathLabel(place.path, place.start_line)],
      excerptView(excerpt),
      excerpt.signs.includes("!") && el("p.key", el("b", "!"), " where the edit would apply"),
    );
  const lacks = state === "late" ? "The copy, when it was missed" : "The copy that lacks it";
  return el("div.sides", side("The edit", changed, edit), side(lacks, missed, copy));
}

/**
 * A commit with its subject, release and date, as far as they are known.
 * @param {?string} forge
 * @param {Moment} moment
 * @returns {Child[] | null}
 */
function momentView(forge, { commit, subject, release, date: time }) {
  const when = [release, date(time)].filter(Boolean).join(", ");
  if (!commit) return when ? [when] : null;
  return [commitLink(forge, commit), " ", subject, " ", when && el("span.faint", `(${when})`)];
}

/**
 * A finding in short, with its code.
 * @param {ScanReport | CheckReport} report
 * @param {Finding} finding
 * @param {string} page
 */
function findingCard({ forge }, finding, page) {
  const target = address(`${page}/${finding.id}`);
  return el(
    "article.card.spotlight",
    el("header", levelTag(finding.level), el("h2", link(target, prose(finding.headline)))),
    editBesideCopy(finding),
    el(
      "footer",
      el("span", momentView(forge, finding.made)),
      link(target, finding.patch ? "Evidence and patch →" : "Evidence →"),
    ),
  );
}

/**
 * @param {ScanReport | CheckReport} report
 * @param {string} page
 * @param {string} id
 * @returns {View}
 */
function findingView(report, page, id) {
  const { listed } = report.findings;
  const finding = listed.find((one) => one.id === id);
  if (!finding) return notFound("missed fix");
  const { state, made, closed, days, genealogy } = finding;
  const peers = listed.filter((one) => one.state === state);
  const at = peers.indexOf(finding);
  /** @type {(to: Finding | undefined, label: string) => Child} */
  const turn = (to, label) => to && link(address(`${page}/${to.id}`), label);
  const pager = el(
    "span.pager",
    turn(peers[at - 1], "← Previous"),
    `${at + 1} of ${number(peers.length)}`,
    turn(peers[at + 1], "Next →"),
  );
  const trail = [
    link(address(page), page ? "Missed fixes" : "Check"),
    el("code", id),
    levelTag(finding.level),
    stateTag(state),
  ];
  const sameEdit = listed.filter((one) => one !== finding && editKey(one) === editKey(finding));
  const content = [
    heading([...trail, peers.length > 1 && pager], prose(finding.headline)),
    facts([
      ["Edited in", momentView(report.forge, made)],
      ["Caught up in", closed && momentView(report.forge, closed)],
      [closed ? "Stood for" : "Has stood for", days !== null && duration(days)],
      ["Genealogy", report.kind === "scan" && genealogy && genealogyLink(report, genealogy, made.release)],
    ]),
    editBesideCopy(finding),
    el(
      "div.columns",
      section(
        "Why it is reported",
        `The evidence scores ${finding.score.toFixed(2)} out of 1.`,
        notes(finding.reasons.map(capitalised)),
      ),
      state === "open" &&
        section(
          "If the copy is right as it is",
          "Record that, and it is no longer open.",
          command(`clonefate accept ${id} --reason TEXT`),
        ),
    ),
    !closed && patchSection(finding),
    sameEdit.length > 0 &&
      section("The same edit also missed", null, table(findingColumns(page, false).slice(0, 2), sameEdit)),
  ];
  return { title: finding.headline.replaceAll("`", ""), content };
}

/** @param {Finding} finding */
function editKey({ changed, made }) {
  return JSON.stringify([changed, made]);
}

/** @param {Finding} finding */
function patchSection({ id, patch, missed }) {
  if (!patch)
    return section(
      "The patch",
      "The edit cannot be carried over safely, so this copy must be mended by hand.",
    );
  const file = `${id}.patch`;
  const save = link(`data:text/x-patch;charset=utf-8,${encodeURIComponent(patch.text)}`, "Download");
  const actions = el(
    "span.actions",
    copyButton("Copy", patch.text),
    set(save, { download: file, class: "button" }),
  );
  return section(
    "The patch",
    prose(`The edit, carried over with the copy’s own names. Review it, then run \`git apply ${file}\`.`),
    codePanel([pathLabel(missed.path), actions], patch.hunks.map(excerptView)),
  );
}
