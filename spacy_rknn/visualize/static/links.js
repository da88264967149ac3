// The arrows from event pronouns to their clauses. They run between lines and down the margin,
// so they cross no words.

const LANES = 4;

function drawLinks(pronouns, selected) {
  const origin = byId("sheet").getBoundingClientRect();
  const place = (mark, end) => {
    const box = [...(mark.elements.at(end)?.getClientRects() ?? [])].at(end);
    return box && {
      x: box.left + box.width / 2 - origin.left, top: box.top - origin.top, bottom: box.bottom - origin.top,
    };
  };
  const arrows = pronouns.flatMap((event) => {
    const from = place(event.pronoun, 0), to = place(event.trigger, -1);
    if (!from || !to) return [];
    const points = corners(from, to, 20 - 4 * (event.lane % LANES)), tip = points.at(-1);
    const back = 4 * Math.sign(points.at(-2).y - tip.y);
    return svg("path", {
      class: event === selected ? "lit" : selected ? "dim" : "",
      d: `${rounded(points)} m-3 ${back} l3 ${-back} l3 ${back}`,
    });
  });
  byId("links").replaceChildren(...arrows);
}

function corners(from, to, margin) {
  const above = from.top - 7, start = [{ x: from.x, y: from.top }, { x: from.x, y: above }];
  if (Math.abs(from.top - to.top) < 8) return [...start, { x: to.x, y: above }, { x: to.x, y: to.top }];
  const tip = { x: to.x, y: to.bottom + 1 }, below = to.bottom + 8;
  if (Math.abs(above - below) < 16) return [...start, { x: to.x, y: above }, tip];
  return [...start, { x: margin, y: above }, { x: margin, y: below }, { x: to.x, y: below }, tip];
}

function rounded(points) {
  const toward = (a, b) => {
    const share = Math.min(0.5, 5 / (distance(a, b) || 1));
    return `${a.x + (b.x - a.x) * share} ${a.y + (b.y - a.y) * share}`;
  };
  return points.map((point, i) => {
    const [before, after, here] = [points[i - 1], points[i + 1], `${point.x} ${point.y}`];
    if (!before || !after) return `${before ? "L" : "M"}${here}`;
    return `L${toward(point, before)} Q${here} ${toward(point, after)}`;
  }).join(" ");
}
