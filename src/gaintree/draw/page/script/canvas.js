// The edges, on a canvas: thousands of them are too many for the document.

const canvas = byId("canvas");
const pen = canvas.getContext("2d");
const INKS = Object.fromEntries(
  ["ink", "edge", "faint", "path", "focus"].map((name) => [
    name,
    getComputedStyle(stage).getPropertyValue(`--${name}`),
  ]),
);

function paintCanvas(inSight) {
  const density = window.devicePixelRatio;
  const [width, height] = [camera.width, camera.height].map((side) => Math.round(side * density));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.clearRect(0, 0, camera.width, camera.height);

  const marked = view.portions ? [...view.portions.keys()].filter(isShown) : pathTo(view.selected);
  const edges = isOverview() ? thinned(layout.shown) : layout.shown;
  paintEdges(edges, view.portions ? INKS.faint : INKS.edge, () => 0);
  paintEdges(marked, INKS.path, (node) => 1.5 + 2 * (view.portions?.get(node) ?? 0.3));
  if (isOverview()) paintOverview(inSight);
}

/** Leave out the small nodes that would land on the same pixels as the one before. */
function thinned(some) {
  const lastByDepth = [];
  return some.filter(({ depth, y, weight }) => {
    const pixel = Math.round(y * camera.scale);
    const isHidden = lastByDepth[depth] === pixel && !(weight > 0.01);
    lastByDepth[depth] = pixel;
    return !isHidden;
  });
}

/** `markWidth` gives the width of a line drawn over an edge, or 0 for the edge itself. */
function paintEdges(some, ink, markWidth) {
  pen.strokeStyle = pen.fillStyle = ink;
  const scale = Math.max(camera.scale, CARD_SCALE);
  let lastParent, lastTo, lastWidth;
  for (const node of some) {
    const { parent } = node;
    if (!parent) continue;
    const [left, right] = [screenX(cardEnd(parent)), screenX(node.x)];
    // Cut off just outside the window, the edges of a huge fan coincide and are drawn once.
    const [from, to] = [parent.y, node.y].map((y) => clamp(screenY(y), -99, camera.height + 99));
    const isOutside = from === to && (to < -9 || to > camera.height + 9);
    if (isOutside || right < 0 || left > camera.width) continue;
    const width = Math.max((markWidth(node) || edgeWidth(node)) * scale, 0.75);
    if (parent === lastParent && Math.abs(to - lastTo) < 0.5 && width <= lastWidth) continue;
    [lastParent, lastTo, lastWidth] = [parent, to, width];
    const trunk = screenX(parent.trunk);
    (isOverview() ? paintSquareEdge : paintRoundEdge)(left, from, trunk, right, to, width);
  }
}

function paintRoundEdge(left, from, trunk, right, to, width) {
  const radius = Math.min(BEND * camera.scale, Math.abs(to - from) / 2);
  pen.lineWidth = width;
  pen.beginPath();
  pen.moveTo(left, from);
  pen.arcTo(trunk, from, trunk, to, radius);
  pen.arcTo(trunk, to, right, to, radius);
  pen.lineTo(right, to);
  pen.stroke();
}

function paintSquareEdge(left, from, trunk, right, to, width) {
  const half = width / 2;
  pen.fillRect(left, from - half, trunk - left, width);
  pen.fillRect(trunk - half, Math.min(from, to) - half, width, Math.abs(to - from) + width);
  pen.fillRect(trunk, to - half, right - trunk, width);
}
