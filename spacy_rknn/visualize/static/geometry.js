/** A box about a centre, or a point. One class for all of them keeps the layout's loops fast. */
class Box {
  constructor(x, y, w = 0, h = 0, data = null) {
    this.x = x;
    this.y = y;
    this.w = w;
    this.h = h;
    this.data = data;
  }
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const distance = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);

/** How far two boxes must move to be `gap` apart; 0 if they are. */
function overlap(a, b, gap) {
  const y = (a.h + b.h) / 2 + gap - Math.abs(a.y - b.y);
  if (y <= 0) return 0;
  const x = (a.w + b.w) / 2 + gap - Math.abs(a.x - b.x);
  return x <= 0 ? 0 : Math.min(x, y);
}

function inside(point, box, gap) {
  return Math.abs(point.y - box.y) < box.h / 2 + gap && Math.abs(point.x - box.x) < box.w / 2 + gap;
}

/** Whether the line from `a` to `b` comes within `gap` of a box. */
function pierces(a, b, box, gap) {
  const dy = (b.y - a.y) / 2, y = a.y + dy - box.y, h = box.h / 2 + gap;
  if (Math.abs(y) > h + Math.abs(dy)) return false;
  const dx = (b.x - a.x) / 2, x = a.x + dx - box.x, w = box.w / 2 + gap;
  if (Math.abs(x) > w + Math.abs(dx)) return false;
  return Math.abs(dx * y - dy * x) < w * Math.abs(dy) + h * Math.abs(dx);
}

const side = (a, b, p) => (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
const crosses = (a, b, c, d) => side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;

/** The point at `t`, from 0 to 1, on a cubic Bézier curve. */
function along([a, b, c, d], t) {
  const s = 1 - t, wa = s * s * s, wb = 3 * s * s * t, wc = 3 * s * t * t, wd = t * t * t;
  return new Box(wa * a.x + wb * b.x + wc * c.x + wd * d.x, wa * a.y + wb * b.y + wc * c.y + wd * d.y);
}

function bounds(boxes) {
  const left = Math.min(...boxes.map((b) => b.x - b.w / 2));
  const right = Math.max(...boxes.map((b) => b.x + b.w / 2));
  const top = Math.min(...boxes.map((b) => b.y - b.h / 2));
  const bottom = Math.max(...boxes.map((b) => b.y + b.h / 2));
  return new Box((left + right) / 2, (top + bottom) / 2, right - left, bottom - top);
}
