// The text, cut wherever a mark starts or ends, so that marks may nest and overlap freely.

const CLICKABLE = ["pronoun", "mention", "trigger"];
const LONG_TEXT = 20000; // past this many characters, only the blocks in sight are laid out
// A block ends at a blank line. A very long one ends at a line, a sentence or a word, or anywhere.
const BLOCK = /[^]{0,6000}?\n\s*\n|[^]{1,6000}$|[^]{3000,6000}(?:\n|[.!?]\s|\u3002)|[^]{3000,6000}\s|[^]{1,6000}/gu;

class TextView {
  #items = new WeakMap();
  #lit = [];
  #near = new Set();
  #watcher;

  /** `choose` gets the items under a click, innermost first. `moved` hears of blocks in sight. */
  constructor(choose, moved) {
    this.#watcher = new IntersectionObserver((entries) => {
      for (const entry of entries) this.#near[entry.isIntersecting ? "add" : "delete"](entry.target);
      moved();
    }, { root: byId("scroller"), rootMargin: "200px" });
    byId("text").addEventListener("click", ({ target }) => {
      if (getSelection().isCollapsed) choose(this.#items.get(target) ?? []);
    });
  }

  show({ text, lang, marks, hues }) {
    const starting = Map.groupBy(marks, (mark) => mark.start);
    const blocks = new Map([...text.matchAll(BLOCK)].map((block) => [block.index, block[0].length]));
    const cuts = new Set([text.length, ...blocks.keys(), ...marks.flatMap((m) => [m.start, m.end])]);
    const page = new DocumentFragment(), long = text.length > LONG_TEXT;
    this.#watcher.disconnect();
    this.#near.clear();
    let open = [], paragraph;
    Uint32Array.from(cuts).sort().forEach((start, i, all) => {
      if (start === text.length) return;
      if (blocks.has(start)) page.append((paragraph = this.#block(blocks.get(start), long)));
      open = [...open, ...(starting.get(start) ?? [])].filter((mark) => mark.end > start);
      paragraph.append(this.#piece(text, start, all[i + 1], open));
    });
    byId("text").replaceChildren(page);
    byId("text").lang = lang ?? "";
    byId("scroller").scrollTop = 0;
    byId("legend").replaceChildren(
      ...[...hues].map(([label, hue]) => tinted(html("span", "key", label || "entity"), hue)),
      ...(marks.some((m) => m.role === "trigger") ? [html("span", "key event", "event")] : []),
    );
    byId("legend").hidden = !byId("legend").children.length;
  }

  #block(length, lazy) {
    const block = fill(html("p", lazy ? "lazy" : ""), { dir: "auto" }, []);
    if (lazy) {
      block.style.containIntrinsicHeight = `auto ${2.2 * Math.ceil(length / 55)}em`;
      this.#watcher.observe(block);
    }
    return block;
  }

  /** Whether a mark can be measured without laying out text that is far from sight. */
  isNear(mark) {
    const block = mark.elements[0]?.closest(".lazy");
    return !block || this.#near.has(block);
  }

  /** The outer element carries evidence and clauses, and the inner one mentions and events. */
  #piece(text, start, end, open) {
    const words = text.slice(start, end);
    if (!open.length) return words;
    const own = open.filter((mark) => mark.item).sort(innermostFirst);
    const inner = own.length ? html("mark", "", words) : null;
    const outer = own.length < open.length ? html("span", "", inner ?? words) : null;
    for (const mark of open) mark.elements.push(mark.item ? inner : outer);
    if (open.some((mark) => mark.role === "clause")) outer.classList.add("clause");
    if (inner) {
      const [top] = own, mentions = own.filter((mark) => mark.role === "mention");
      inner.classList.add(top.role);
      inner.classList.toggle("first", top.start === start);
      inner.classList.toggle("last", top.end === end);
      if (top.role === "mention") tinted(inner, top.item.hue);
      const beneath = mentions.findLast((mark) => mark !== top);
      if (beneath) inner.style.setProperty("--beneath", beneath.item.hue);
      inner.classList.toggle("nested", Boolean(beneath));
      inner.title = mentions.map((mark) => describe(mark.item)).join("\n");
      this.#items.set(inner, [...new Set(own.map((mark) => mark.item))]);
    }
    return outer ?? inner;
  }

  light(item) {
    for (const element of this.#lit) element.classList.remove("lit", "evidence");
    this.#lit = item?.marks.flatMap((mark) => mark.elements) ?? [];
    for (const element of this.#lit) element.classList.add("lit");
    for (const mark of item?.evidence ?? []) mark.elements.forEach((e) => e.classList.add("evidence"));
    byId("text").classList.toggle("selecting", Boolean(item));
  }

  /** Scroll to what is lit, unless its start is in sight. */
  reveal() {
    const scroller = byId("scroller"), frame = scroller.getBoundingClientRect();
    const box = this.#lit[0]?.getBoundingClientRect();
    if (box && (box.top < frame.top || box.bottom > frame.bottom)) {
      scroller.scrollTop += box.top - frame.top - frame.height / 3;
    }
  }
}

const innermostFirst = (a, b) =>
  a.end - a.start - (b.end - b.start) || CLICKABLE.indexOf(a.role) - CLICKABLE.indexOf(b.role);

const describe = (entity) => [entity.text, entity.label, entity.id].filter(Boolean).join(" \u00b7 ");
