// One missed fix: the edit beside the copy that lacks it, and what to do about it.

/** @param {Finding} finding */
function editBesideCopy(finding) {
  const { edit, copy, state } = finding;
  const lacks = state === "late" ? "The copy, when it was missed" : "The copy that lacks it";
  return el(
    "div.sides",
    codePanel([el("strong", "The edit"), changedLabel(finding)], excerptView(edit), gutterKey([edit])),
    codePanel(
      [el("strong", lacks), missedLabel(finding)],
      excerptView(copy),
      el(
        "p.key",
        copy.signs.includes("!") && el("span", el("b", "!"), " the edit would change this line"),
        copy.signs.includes(">") && el("span", el("b", "▸"), " the edit would add lines here"),
      ),
    ),
  );
}

/**
 * @param {Finding} finding
 * @param {boolean} open
 */
function foldedCode(finding, open) {
  return set(el("details", el("summary", "The code"), editBesideCopy(finding)), { open });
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
 * What findings of one commit have in common. Without a commit, an edit stands alone.
 * @param {Finding} finding
 */
function commitKey({ changed, made }) {
  return made.commit ?? JSON.stringify([changed, made]);
}

/**
 * A finding as a thing to do, with its reasons.
 * @param {ScanReport | CheckReport} report
 * @param {Finding[]} findings The finding, and the others of its commit.
 * @param {string} page
 * @param {boolean} withCode Whether its code is in view at first.
 */
function findingTask({ forge }, [finding, ...others], page, withCode) {
  const { id, level, headline, reasons, made, days } = finding;
  const target = itemAddress(page, id);
  const edited = momentView(forge, made);
  return el(
    "li",
    el("h3", levelTag(level), " ", link(target, prose(headline))),
    el("p", missedLabel(finding)),
    el("p.reasons", prose(sentence(reasons.join("; ")))),
    el(
      "p.faint",
      edited && ["Edited in ", ...edited],
      days ? `, ${duration(days)} before the tip.` : edited && ".",
      others.length > 0 && ` That commit missed ${count(others.length, "more place")}.`,
    ),
    foldedCode(finding, withCode),
  );
}

/**
 * @param {FindingsReport} report
 * @param {string} id
 * @returns {View}
 */
function findingView(report, id) {
  const { listed } = report.findings;
  const finding = listed.find((one) => one.id === id);
  if (!finding) return notFound("missed fix");
  const { state, made, closed, days, genealogy, changed_now } = finding;
  const list = findingList(report);
  const { back, pager } = listTrail(list, finding, { state });
  const commit = report.kind === "upstream" && commitOf(report, finding);
  const forge = report.kind === "upstream" ? null : report.forge;
  const sameCommit = listed.filter((one) => one !== finding && commitKey(one) === commitKey(finding));
  const content = [
    heading([back, el("code", id), levelTag(finding.level), stateTag(state), pager], prose(finding.headline)),
    state === "accepted" && el("p.verdict", el("b", "Accepted: "), finding.accepted),
    facts([
      [state === "open" ? "To fix" : "The copy", missedLabel(finding)],
      [
        "Edited in",
        commit
          ? [
              link(address(`/${commit.id}`), shortCommit(commit.id), " ", commit.subject),
              " ",
              commitStateTag(commit),
            ]
          : momentView(forge, made),
      ],
      [
        "The edited function now",
        changed_now &&
          !closed &&
          changed_now.path !== finding.changed.path &&
          pathLabel(changed_now.path, changed_now.start_line),
      ],
      ["Caught up in", closed && momentView(forge, closed)],
      [closed ? "Stood for" : "Has stood for", days !== null && duration(days)],
      ["Genealogy", report.kind === "scan" && genealogy && genealogyLink(report, genealogy, made.release)],
    ]),
    editBesideCopy(finding),
    el(
      "div.columns",
      section(
        "Why it is reported",
        `The chance that a maintainer would take the change is ${chance(finding.score)}.`,
        notes(finding.reasons.map(capitalised)),
      ),
      state === "open" &&
        section(
          "If the copy is right as it is",
          "Record why, and it is no longer open.",
          acceptForm(id, report.flags),
        ),
    ),
    state === "open" && patchSection(finding),
    gotSection(finding),
    sameCommit.length > 0 &&
      section(
        `The same ${made.commit ? "commit" : "edit"} also missed`,
        null,
        table(findingColumns(list.page, false).slice(0, 2), sameCommit),
      ),
  ];
  return { title: finding.headline.replaceAll("`", ""), content };
}

/**
 * The command that accepts something, with the reason that the reader types.
 * @param {string} what The arguments that name it.
 * @param {string} flags
 */
function acceptForm(what, flags) {
  const [reason, text] = [document.createElement("input"), el("code")];
  const copy = copyButton("Copy", () => text.textContent ?? "");
  const input = () => {
    const quoted = `'${reason.value.trim().replaceAll("'", "'\\''")}'`;
    fill(text, `clonefate accept ${what} --reason=${quoted}${flags}`);
    copy.toggleAttribute("disabled", !reason.value.trim());
  };
  set(reason, { id: "reason", placeholder: "Why the code may stay as it is", autocomplete: "off", input });
  input();
  return el("div.accept", el("label.field", el("span", "Reason"), reason), el("div.command", text, copy));
}

/**
 * @param {string} patch
 * @param {string} file
 */
function patchActions(patch, file) {
  const save = link(`data:text/x-patch;charset=utf-8,${encodeURIComponent(patch)}`, "Download");
  return el(
    "span.actions",
    copyButton("Copy", () => patch),
    set(save, { download: file, class: "button" }),
  );
}

/** @param {string} file */
function howToApply(file) {
  return `Review the patch, then run \`git apply ${file}\` at the project’s root.`;
}

/** @param {Finding} finding */
function whyNoPatch({ no_patch }) {
  return prose(`There is no patch${no_patch ? `: ${no_patch}` : ""}. Mend this copy by hand.`);
}

/** @param {Finding} finding */
function gotSection({ got: [places, total] }) {
  const items = places.map((place) =>
    el("li", el("code", place.function), " ", pathLabel(place.path, place.start_line)),
  );
  const more = total > places.length && el("li", `and ${number(total - places.length)} more`);
  return total > 0 && section("Other places that have the edit", null, el("ul.notes", items, more));
}

/** @param {Finding} finding */
function patchSection(finding) {
  const { id, patch, missed } = finding;
  if (!patch) return section("The patch", whyNoPatch(finding));
  const file = `${id}.patch`;
  return section(
    "The patch",
    prose(`The edit, carried over with the copy’s own names. ${howToApply(file)}`),
    codePanel(
      [pathLabel(missed.path), patchActions(patch.text, file)],
      patch.hunks.map(excerptView),
      gutterKey(patch.hunks),
    ),
  );
}
