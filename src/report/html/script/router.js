// Keeps the view in step with the address: `#/page/id?setting=value`.

/**
 * @typedef {object} View
 * @property {string} title
 * @property {Content} content
 * @property {(settings: URLSearchParams) => void} [update] Draws what depends on the address's settings.
 *
 * @typedef {object} Tab
 * @property {string} page The first part of its address.
 * @property {string} label
 * @property {number} [count]
 * @property {(id: string) => View} view Its view, or that of one of its items.
 *
 * @typedef {Record<string, string | number | null>} Settings
 */

/** The window has room for one column only. The styles have the same limit. */
const NARROW = matchMedia("(max-width: 46rem)");
/** The settings that belong to one item of a list, where all others belong to the list. */
const ITEM_SETTINGS = { step: null, line: null, lanes: null, copy: null, with: null };

function currentRoute() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, settings: new URLSearchParams(query.join("?")) };
}

/**
 * The address of a view. An empty setting is left out.
 * @param {string} path
 * @param {Settings} settings
 */
function address(path, settings = {}) {
  const given = Object.entries(settings).filter(([, value]) => value !== null && value !== "");
  const query = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return `#/${path}${query && "?"}${query}`;
}

/**
 * The address of this view with some settings changed.
 * @param {Settings} changes
 */
function here(changes) {
  const { path, settings } = currentRoute();
  return address(path, { ...Object.fromEntries(settings), ...changes });
}

/**
 * The address of an item of a list. From that list or its items, it keeps the filters and the order.
 * @param {string} page
 * @param {string} id
 * @param {Settings} own
 */
function itemAddress(page, id, own = {}) {
  const { path, settings } = currentRoute();
  const kept = path.split("/")[0] === page ? Object.fromEntries(settings) : {};
  return address(`${page}/${id}`, { ...kept, ...ITEM_SETTINGS, ...own });
}

/**
 * Changes settings of this view. With `replace`, the back button passes over the change.
 * @param {Settings} changes
 */
function go(changes, replace = false) {
  if (replace) location.replace(here(changes));
  else location.hash = here(changes);
}

/**
 * Gives a way to find the focused element, or the one in its place once the view is drawn again.
 * @returns {() => HTMLElement | undefined}
 */
function focusFinder() {
  const focused = document.activeElement;
  const href = focused?.getAttribute("href");
  const selector = focused?.id ? `#${CSS.escape(focused.id)}` : href && `main a[href="${CSS.escape(href)}"]`;
  const alike = () => /** @type {HTMLElement[]} */ (selector ? [...document.querySelectorAll(selector)] : []);
  const at = alike().findIndex((element) => element === focused);
  return () => alike()[at];
}

/**
 * Shows the view at the address, now and whenever it changes, and keeps the reader's place.
 * @param {Tab[]} tabs
 */
function startRouter(tabs) {
  const [main, subject] = [byId("view"), document.title];
  /**
   * Where the reader was in each entry of the browser's history.
   * @type {Map<number, {scroll: number, focused: () => HTMLElement | undefined}>}
   */
  const visited = new Map();
  /** @type {{path: string, view: View} | undefined} */
  let shown;
  let entry = 0;

  const draw = () => {
    const [active, focused] = [document.activeElement, focusFinder()];
    visited.set(entry, { scroll: scrollY, focused });
    entry = history.state ?? Math.random();
    history.replaceState(entry, "");
    const [{ path, settings }, earlier] = [currentRoute(), visited.get(entry)];
    if (shown?.path === path) {
      const around = [];
      for (let element = active?.parentElement; element; element = element.parentElement)
        around.push(element);
      shown.view.update?.(settings);
      if (!active?.isConnected)
        focusOn(focused() ?? earlier?.focused() ?? around.find((element) => element.isConnected) ?? main);
      return;
    }
    const [page, id = ""] = path.split("/");
    const current = tabs.find((tab) => tab.page === page);
    const view = current?.view(id) ?? notFound("view");
    fill(byId("tabs"), tabs.length > 1 && tabs.map((tab) => tabLink(tab, tab === current)));
    fill(main, view.content);
    view.update?.(settings);
    document.title = visible(`${view.title} · ${subject}`);
    scrollTo(0, earlier?.scroll ?? 0);
    if (shown) {
      const row = active?.id === "to-list" && !earlier ? rowLink(shown.path) : undefined;
      focusOn(earlier?.focused() ?? row ?? (active?.id ? focused() : undefined) ?? main);
      row?.scrollIntoView({ block: "center" });
    }
    shown = { path, view };
  };
  history.scrollRestoration = "manual";
  addEventListener("hashchange", draw);
  NARROW.addEventListener("change", draw);
  draw();
}

/**
 * The link in a table that leads to an item.
 * @param {string} path
 */
function rowLink(path) {
  return [...document.links].find((link) => link.closest("td") && link.hash.split("?")[0] === address(path));
}

/**
 * @param {Tab} tab
 * @param {boolean} isCurrent
 */
function tabLink(tab, isCurrent) {
  const badge = tab.count !== undefined && el("span.count", number(tab.count));
  return set(link(address(tab.page), tab.label, badge), { "aria-current": isCurrent && "page" });
}

/**
 * @param {string} what
 * @returns {View}
 */
function notFound(what) {
  const title = `This report has no such ${what}`;
  const hint = [
    "The link may be from another run, or to a part that did not fit. ",
    link("#/", "Go to the start"),
  ];
  return { title, content: emptyState(title, hint) };
}
