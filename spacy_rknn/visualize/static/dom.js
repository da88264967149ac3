// The scripts in this folder are joined into one module, in the order that page.py lists them.
// A string given as a child becomes a text node: nothing here parses markup.

const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const html = (tag, classes, ...children) =>
  fill(document.createElement(tag), classes ? { class: classes } : {}, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("graph").namespaceURI, tag), attributes, children);

/** Colour an element as an entity type. */
function tinted(element, hue) {
  element.style.setProperty("--hue", hue);
  return element;
}

function shorten(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("").trimEnd()}\u2026` : text;
}

const figure = (number) => number.toLocaleString("en");
