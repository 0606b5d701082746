// The page of a check: its result, what fails the gate, and how to clear it.

/** How many of the findings that fail the gate are in view before the remedy. */
const FEW_FAILURES = 4;

/**
 * @param {?Level} failOn
 * @param {boolean} passed
 */
function gateTag(failOn, passed) {
  return failOn && (passed ? tag("✓ passed", "good") : tag("✕ failed", "bad"));
}

/**
 * What a gate fails on, in words.
 * @param {Level} failOn
 */
function gateLevel(failOn) {
  return failOn === "error" ? "an error" : `a ${failOn} or worse`;
}

/**
 * @param {CheckReport} report
 * @returns {View}
 */
function checkView(report) {
  const { findings, fail_on, omissions, passed } = report;
  const open = findings.listed.filter((finding) => finding.state === "open");
  const least = passed || !fail_on ? "warning" : fail_on;
  const urgent = open.filter(({ level }) => LEVELS.indexOf(level) >= LEVELS.indexOf(least));
  urgent.sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level));
  const tasks = urgent.map((finding) => findingTask(report, [finding], "", urgent.length === 1 && passed));
  const list =
    findings.listed.length > urgent.length || urgent.length > FEW_FAILURES ? findingList(report) : undefined;
  const content = [
    heading(
      [gateTag(fail_on, passed), el("span", el("b", report.target), " against ", el("b", report.base))],
      checkTitle(report),
      checkLead(report),
    ),
    report.notices.length > 0 && el("p.verdict", prose(report.notices.map(sentence).join(" "))),
    tasks.length > 0 &&
      section(
        passed ? "Worth a look" : "What fails the gate",
        null,
        firstFew(tasks, FEW_FAILURES, (items) => el("ul.tasks", items)),
      ),
    !passed && remedySection(report, urgent),
    omissions.length > 0 && section("What was not checked", null, notes(omissions)),
    list && section("All findings", null, list.content),
    report.new_groups && newGroupSection(report.new_groups),
  ];
  return { title: checkTitle(report), content, update: list?.update };
}

/** @param {CheckReport} report */
function checkTitle({ findings, passed, fail_on, changed_files }) {
  if (!passed) return `Failed on ${openTally(findings, fail_on ?? "note")}`;
  const result = fail_on ? "Passed" : "Not gated";
  if (openCount(findings)) return `${result}, with ${openTally(findings)}`;
  if (findings.accepted) return `${result}: every missed fix is accepted`;
  return changed_files ? `${result}: no missed fix was found` : `${result}, with nothing checked`;
}

/** @param {CheckReport} report */
function checkLead({ findings, passed, fail_on, scope }) {
  const { accepted } = findings;
  return [
    !passed && "To clear the gate, carry each edit over to its copy, or accept the copy as it is. ",
    `${capitalised(scope)}. `,
    accepted > 0 &&
      `${count(accepted, "copy")} ${accepted > 1 ? "still hold" : "still holds"} the old code, and ${accepted > 1 ? "are" : "is"} accepted. `,
    fail_on && `The gate fails on ${gateLevel(fail_on)}.`,
  ];
}

/**
 * @param {CheckReport} report
 * @param {Finding[]} failing
 */
function remedySection({ patch, flags }, failing) {
  const byHand = failing.filter((finding) => !finding.patch).length;
  const file = "clonefate.patch";
  const mend = patch
    ? [
        el(
          "p",
          prose(howToApply(file)),
          byHand > 0 && ` It leaves ${count(byHand, "copy")} to mend by hand.`,
        ),
        patchActions(patch, file),
      ]
    : el(
        "p",
        failing.length > 1
          ? "There is no patch, and each finding says why. Mend the copies by hand."
          : whyNoPatch(failing[0]),
      );
  return el(
    "div.columns.remedy",
    section("Either carry the edits over", null, mend),
    section(
      "Or accept the copies",
      failing.length > 1 && "Keep only the ids of those that are right as they are.",
      acceptForm(failing.map(({ id }) => id).join(" "), flags),
    ),
  );
}
