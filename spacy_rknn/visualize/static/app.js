// The page's state: which document, which threshold, and what is selected.

const BINS = 20;
const blocks = document.querySelectorAll("script.document");
const titles = [...document.querySelectorAll("script.title")].map((block) => JSON.parse(block.text));
const textView = new TextView((items) => choose(items, [graphView, listView]), updateLinks);
const graphView = new GraphView((items) => choose(items, [textView, listView]), update);
const listView = new ListView((items) => choose(items, [textView, graphView]));
const threshold = () => byId("threshold").valueAsNumber;
let doc, selected;

/** Only the open document is parsed and drawn. */
function openDocument(i) {
  const nothing = { text: "", annotated: true, entities: [], relations: [], pronouns: [], clusters: [] };
  doc = readDocument(blocks[i] ? JSON.parse(blocks[i].text) : nothing);
  selected = null;
  byId("picker").selectedIndex = i;
  byId("position").textContent = `${figure(i + 1)} of ${figure(blocks.length)}`;
  byId("previous").disabled = i === 0;
  byId("next").disabled = i === blocks.length - 1;
  textView.show(doc);
  graphView.show(doc);
  listView.show(doc, threshold());
  drawHistogram();
  update();
}

/** Select the first of the items. Each further click takes the next, and then none. */
function choose(items, others = []) {
  const open = items.filter((item) => passes(item, threshold()));
  selected = open[open.indexOf(selected) + 1] ?? null;
  update();
  if (selected) others.forEach((view) => view.reveal(selected));
}

function update() {
  if (selected && !passes(selected, threshold())) selected = null;
  byId("lowest").textContent = threshold().toFixed(2);
  [...byId("histogram").children].forEach((bar, i) => bar.classList.toggle("dim", (i + 1) / BINS <= threshold()));
  textView.light(selected);
  graphView.update(threshold(), selected);
  listView.update(threshold(), selected);
  updateLinks();
}

function updateLinks() {
  const kept = doc.pronouns.filter((event) => passes(event, threshold()));
  const live = new Set(kept.flatMap((event) => event.marks.flatMap((mark) => mark.elements)));
  for (const element of doc.pronouns.flatMap((event) => event.marks.flatMap((mark) => mark.elements))) {
    element.classList.toggle("cut", !live.has(element));
  }
  drawLinks(kept.filter((event) => event.marks.some((mark) => textView.isNear(mark))), selected);
}

function drawHistogram() {
  const counts = Array(BINS).fill(0);
  for (const { score } of [...doc.relations, ...doc.pronouns]) counts[Math.min(BINS - 1, Math.floor(score * BINS))]++;
  byId("histogram").replaceChildren(...counts.map((count) => {
    const bar = html("i");
    bar.style.height = `${count && 15 + (85 * count) / Math.max(...counts)}%`;
    return bar;
  }));
}

titles.forEach((title, i) => byId("picker").append(html("option", "", `${i + 1}. ${title}`)));
byId("documents").hidden = blocks.length < 2;
byId("picker").addEventListener("change", ({ target }) => openDocument(target.selectedIndex));
byId("previous").addEventListener("click", () => openDocument(byId("picker").selectedIndex - 1));
byId("next").addEventListener("click", () => openDocument(byId("picker").selectedIndex + 1));
byId("threshold").addEventListener("input", update);
document.addEventListener("keydown", ({ key }) => key === "Escape" && choose([]));
openDocument(0);
new ResizeObserver(updateLinks).observe(byId("sheet"));
