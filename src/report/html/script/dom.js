// Builds elements. A string only ever becomes a text node or an attribute's value, never markup.

/**
 * @typedef {Node | string | number | false | null | undefined} Child
 * @typedef {Child | Child[] | (Child | Child[])[]} Content
 * @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes
 */

/**
 * Spells out the characters that are invisible or reorder their neighbours.
 * @param {string} text
 */
function visible(text) {
  const hidden = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
  return text.replace(hidden, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

/**
 * Replaces an element's children. `false`, `null` and `undefined` stand for nothing.
 * @template {Element} E
 * @param {E} element
 * @param {...Content} content
 */
function fill(element, ...content) {
  element.replaceChildren();
  for (const child of content.flat(2)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(String(child)));
  }
  return element;
}

/**
 * Sets attributes. A function listens to the event of that name, and `--name` sets a CSS variable.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * An element such as `p.note.wide`.
 * @param {string} selector
 * @param {...Content} content
 * @returns {HTMLElement}
 */
function el(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return fill(element, ...content);
}

/**
 * The same in SVG.
 * @param {string} selector
 * @param {Attributes} attributes
 * @param {...Content} content
 * @returns {SVGElement}
 */
function svg(selector, attributes, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  element.classList.add(...classes.filter(Boolean));
  return fill(set(element, attributes), ...content);
}

/**
 * @param {string} href
 * @param {...Content} content
 */
function link(href, ...content) {
  return set(el("a", ...content), { href });
}

/**
 * A button. Whatever has its id gets the focus back when its view is drawn again.
 * @param {Content} label
 * @param {(event: MouseEvent) => void} click
 * @param {Attributes} attributes
 */
function button(label, click, attributes = {}) {
  return set(el("button", label), { type: "button", click, ...attributes });
}

/**
 * An element that the page always has.
 * @param {string} id
 */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Gives the focus to an element, even one that Tab passes over.
 * @param {HTMLElement} element
 */
function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
