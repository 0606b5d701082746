// Reads the page's data, and starts the views that go with it.

/** @typedef {FindingsReport | Evaluation | FeatureSelection} AnyReport */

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
          view: (id) => (id ? findingView(report, id) : findingsView(report)),
        },
        {
          page: "genealogies",
          label: "Genealogies",
          count: report.genealogies.total,
          view: (id) => (id ? genealogyView(report, genealogyList(report), id) : genealogiesView(report)),
        },
        {
          page: "risk",
          label: "Risk",
          view: (id) => (id ? genealogyView(report, riskList(report), id) : riskView(report)),
        },
      ];
    case "check":
      return [{ page: "", label: "Check", view: (id) => (id ? findingView(report, id) : checkView(report)) }];
    case "upstream":
      return [
        { page: "", label: "Commits", view: (id) => (id ? commitView(report, id) : upstreamView(report)) },
        {
          page: "places",
          label: "Places",
          count: openCount(report.findings),
          view: (id) => (id ? findingView(report, id) : placesView(report)),
        },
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

/** Applies the theme that the reader chose last, and lets the button switch it. */
function startTheme() {
  const [{ style }, key] = [document.documentElement, "clonefate-theme"];
  /** @param {(storage: Storage) => void} use */
  const withStorage = (use) => {
    try {
      use(localStorage);
    } catch {
      // A sandboxed page has no storage, and keeps its theme until it is reloaded.
    }
  };
  withStorage((storage) => (style.colorScheme = storage.getItem(key) ?? ""));
  byId("theme").addEventListener("click", () => {
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem(key, style.colorScheme));
  });
}

startTheme();
startRouter(tabsOf(JSON.parse(byId("data").textContent ?? "")));
