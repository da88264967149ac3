// Measuring and drawing the graph's nodes, labels and edges.

const MOST_LINES = 3;
const LONGEST_LINE = 24;
// The bundled model's two commonest long labels would fill the picture. The list has them whole.
const SHORT_LABELS = new Map([
  ["located in the administrative territorial entity", "located in\u2026"],
  ["contains administrative territorial entity", "contains\u2026"],
]);

const ruler = document.createElement("canvas").getContext("2d");

/** Text as the narrowest lines that hold it: one line for about every `length` letters. */
function wrap(text, length) {
  const count = Math.min(MOST_LINES, Math.ceil(text.length / length));
  const words = text.trim().replace(/\s+/g, " ").split(/(?<=[ _-])/);
  for (let width = Math.min(LONGEST_LINE, Math.ceil(text.length / count) || 1); ; width++) {
    const lines = [];
    for (const word of words) {
      if (lines.length && (lines.at(-1) + word).trimEnd().length <= width) lines.push(lines.pop() + word);
      else lines.push(word);
    }
    if (lines.length <= count || width === LONGEST_LINE) {
      lines.push(lines.splice(MOST_LINES - 1).join(""));
      return lines.filter(Boolean).map((line) => shorten(line.trimEnd(), LONGEST_LINE));
    }
  }
}

function boxFor(lines, font, leading, padX, padY) {
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  const width = Math.max(8, ...lines.map((line) => ruler.measureText(line).width));
  const height = (lines.length || 1) * leading;
  return new Box(0, 0, Math.ceil(width) + 2 * padX, height + 2 * padY, { lines, leading });
}

const nodeFor = (entity) => boxFor(wrap(entity.text, 15), "600 13px", 15, 10, 7);
const labelFor = (label) => boxFor(wrap(SHORT_LABELS.get(label) ?? label, 15), "11.5px", 12, 4, 2);

function drawBox(classes, { x, y, w, h, data: { lines, leading } }, radius, tooltip) {
  return svg("g", { class: classes },
    svg("title", {}, tooltip),
    svg("rect", { x: x - w / 2, y: y - h / 2, width: w, height: h, rx: radius }),
    ...lines.map((line, i) => svg("text", { x, y: y + (i - (lines.length - 1) / 2) * leading }, line)));
}

const drawNode = (entity, box) => tinted(drawBox("node", box, 9, describe(entity)), entity.hue);

function drawLabel({ head, tail, label, directed, score, hue }, box) {
  const sign = directed ? "\u2192" : "\u2014";
  const tooltip = `${head.text} \u2014 ${label} ${sign} ${tail.text} (${score.toFixed(2)})`;
  return tinted(drawBox("label", box, 5, tooltip), hue);
}

function drawEdge(relation, { points }) {
  const d = `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
  const edge = svg("g", { class: "edge" },
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d, "stroke-width": 0.7 + 0.9 * relation.score }));
  if (relation.directed) {
    const [from, tip] = [points.at(-2), points.at(-1)];
    const angle = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
    const transform = `translate(${tip.x} ${tip.y}) rotate(${angle})`;
    edge.append(svg("path", { class: "arrow", d: "M1.5 0L-8 -4L-6 0L-8 4Z", transform }));
  }
  return tinted(edge, relation.hue);
}
