// Moving and zooming the graph, by pointer and by keyboard.

const LARGEST_FIT = 1.3;

class Viewport {
  #content = { x: 0, y: 0, w: 1, h: 1 };
  #view = { x: 0, y: 0, scale: 1 };
  /** Whether the last press moved the graph, in which case it was not a click. */
  dragged = false;

  constructor(element) {
    this.element = element;
    element.addEventListener("pointerdown", () => (this.dragged = false));
    element.addEventListener("pointermove", (event) => {
      const { buttons, movementX: x, movementY: y } = event;
      if (buttons !== 1 || !(this.dragged || Math.abs(x) + Math.abs(y) > 2)) return;
      this.dragged = true;
      element.setPointerCapture(event.pointerId);
      this.pan(x, y);
    });
    element.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // a bare wheel scrolls the notebook
      event.preventDefault();
      const box = element.getBoundingClientRect();
      const x = event.clientX - box.left - box.width / 2, y = event.clientY - box.top - box.height / 2;
      this.zoom(Math.exp(-clamp(event.deltaY, -25, 25) / 100), x, y);
    }, { passive: false });
    const closer = () => this.zoom(1.25), further = () => this.zoom(0.8), fit = () => this.fit();
    const keys = {
      "+": closer, "=": closer, "-": further, 0: fit,
      ArrowLeft: () => this.pan(60, 0), ArrowRight: () => this.pan(-60, 0),
      ArrowUp: () => this.pan(0, 60), ArrowDown: () => this.pan(0, -60),
    };
    element.addEventListener("keydown", (event) => {
      if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    });
    byId("zoom-in").addEventListener("click", closer);
    byId("zoom-out").addEventListener("click", further);
    byId("zoom-fit").addEventListener("click", fit);
    new ResizeObserver(fit).observe(element);
  }

  fit(content = this.#content) {
    this.#content = content;
    const { clientWidth, clientHeight } = this.element;
    const scale = Math.min((clientWidth - 32) / content.w, (clientHeight - 32) / content.h);
    this.#view = { x: content.x, y: content.y, scale: clamp(scale, 0.05, LARGEST_FIT) };
    this.pan(0, 0);
  }

  /** Zoom about a point, given in pixels from the middle. */
  zoom(factor, x = 0, y = 0) {
    this.pan(-x, -y);
    this.#view.scale = clamp(this.#view.scale * factor, 0.05, 4);
    this.pan(x, y);
  }

  /** Bring a point of the graph to the middle, if it is out of sight. */
  reveal({ x, y }) {
    if (inside({ x, y }, this.#sight(), 0)) return;
    Object.assign(this.#view, { x, y });
    this.pan(0, 0);
  }

  pan(dx, dy) {
    this.#view.x -= dx / this.#view.scale;
    this.#view.y -= dy / this.#view.scale;
    const { x, y, w, h } = this.#sight();
    this.element.setAttribute("viewBox", `${x - w / 2} ${y - h / 2} ${w} ${h}`);
  }

  #sight() {
    const { x, y, scale } = this.#view;
    return { x, y, w: this.element.clientWidth / scale, h: this.element.clientHeight / scale };
  }
}
