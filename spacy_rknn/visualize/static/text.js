// The text, cut wherever a mark starts or ends, so that marks may nest and overlap freely.

const CLICKABLE = ["pronoun", "mention", "trigger"];

class TextView {
  #items = new WeakMap();
  #lit = [];

  /** `choose` is called with the items under a click, innermost first. */
  constructor(choose) {
    byId("text").addEventListener("click", ({ target }) => {
      if (getSelection().isCollapsed) choose(this.#items.get(target) ?? []);
    });
  }

  show({ text, lang, marks, hues }) {
    const starting = Map.groupBy(marks, (mark) => mark.start);
    const breaks = new Set([...text.matchAll(/\n\s*\n/g)].map((gap) => gap.index + gap[0].length));
    const cuts = new Set([0, text.length, ...breaks, ...marks.flatMap((m) => [m.start, m.end])]);
    const page = new DocumentFragment();
    let open = [], paragraph;
    Uint32Array.from(cuts).sort().forEach((start, i, all) => {
      if (start === text.length) return;
      if (!paragraph || breaks.has(start)) page.append((paragraph = fill(html("p"), { dir: "auto" }, [])));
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
