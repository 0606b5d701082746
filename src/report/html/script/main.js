// Reads the page's data, and starts the views that go with it.

/** @typedef {ScanReport | CheckReport | Evaluation | FeatureSelection} AnyReport */

/**
 * @param {AnyReport} report
 * @returns {Tab[]}
 */
function tabsOf(report) {
  switch (report.kind) {
    case "scan":
      return [
        { page: "", label: "Overview", view: () => overviewView(report) },
        {
          page: "fixes",
          label: "Missed fixes",
          count: openCount(report.findings),
          view: (id) => (id ? findingView(report, "fixes", id) : findingsView(report)),
        },
        {
          page: "genealogies",
          label: "Genealogies",
          count: report.genealogies.total,
          view: (id) => (id ? genealogyView(report, id) : genealogiesView(report)),
        },
        { page: "risk", label: "Risk", view: () => riskView(report) },
      ];
    case "check":
      return [
        { page: "", label: "Check", view: (id) => (id ? findingView(report, "", id) : checkView(report)) },
      ];
    case "evaluation":
      return [report, ...(report.honest ? [report.honest] : [])].map((evaluation, at) => ({
        page: at ? evaluation.protocol : "",
        label: `${capitalised(evaluation.protocol)} protocol`,
        view: () => evaluationView(evaluation),
      }));
    case "selection":
      return [{ page: "", label: "Feature selection", view: () => selectionView(report) }];
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

byId("theme").addEventListener("click", switchTheme);
startRouter(tabsOf(JSON.parse(byId("data").textContent ?? "")));
