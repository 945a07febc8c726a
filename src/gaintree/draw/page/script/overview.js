// The tree from too far out to read: a block for each node, and names for the largest branches.

const MOST_LANDMARKS = 24;

/** The names now on the canvas, each with its node and its [left, top, width, height]. */
const landmarks = [];

function paintOverview(inSight) {
  // Blocks overlap when rows are under a pixel high, and colour is what matters.
  thinned(inSight.filter((node) => !node.isLeaf)).forEach(paintBlock);
  thinned(inSight.filter((node) => node.isLeaf)).forEach(paintBlock);
  pen.fillStyle = INKS.focus;
  for (const node of inSight) if (view.matches.has(node)) pen.fillRect(...blockOf(node, 0.5));
  placeLandmarks(inSight);
  landmarks.forEach(paintLandmark);
  Object.assign(pen, { strokeStyle: INKS.focus, lineWidth: 2 });
  pen.strokeRect(...blockOf(view.selected, 3));
}

function blockOf(node, padding = 0) {
  const size = sizeOf(node);
  const width = Math.max(size.width * camera.scaleX, 2) + 2 * padding;
  const height = Math.max(size.height * camera.scale, node.isLeaf ? 1 : 2) + 2 * padding;
  return [screenX(node.x) - padding, screenY(node.y) - height / 2, width, height];
}

function paintBlock(node) {
  pen.globalAlpha = isEmpty(node) || isMissed(node) ? 0.25 : 1;
  pen.fillStyle = colourOf(node) ?? INKS.edge;
  pen.fillRect(...blockOf(node));
  pen.globalAlpha = 1;
}

function overlap([x, y, width, height], [left, top, across, down]) {
  return x < left + across && left < x + width && y < top + down && top < y + height;
}

/** A name goes above an open test, or after any other block, but only where nothing else is. */
function placeLandmarks(inSight) {
  const taken = inSight.map((node) => blockOf(node));
  const largest = inSight.filter((node) => node.parent);
  largest.sort((a, b) => (b.weight ?? 0) - (a.weight ?? 0) || a.depth - b.depth);
  landmarks.length = 0;
  for (const node of largest.slice(0, 4 * MOST_LANDMARKS)) {
    const [x, y, across, down] = blockOf(node);
    const [width, height] = [noteWidth(node.condition) + 6, LINE_HEIGHT];
    const left = node.isOpen ? x : x + across + 2;
    const top = node.isOpen ? y - height - 1 : y + (down - height) / 2;
    const box = [left, top, width, height];
    const isCut = top < 0 || left < 0 || left + width > camera.width;
    if (width > 260 || isCut || taken.some((other) => overlap(box, other))) continue;
    taken.push(box);
    if (landmarks.push({ node, box }) === MOST_LANDMARKS) break;
  }
}

function paintLandmark({ node, box }) {
  Object.assign(pen, { font: `12px ${FONT_FAMILY}`, fillStyle: "#ffffffe0" });
  pen.fillRect(...box);
  pen.fillStyle = INKS.ink;
  pen.fillText(node.condition, box[0] + 3, box[1] + 11);
}

/** The node whose name is at a point of the window or, failing that, whose block is closest. */
function overviewNodeAt({ x, y }) {
  const named = landmarks.find(({ box }) => overlap(box, [x, y, 0, 0]));
  if (named) return named.node;
  let [nearest, least] = [null, 40];
  for (const node of layout.shown) {
    const [left, top, width, height] = blockOf(node);
    const gap = Math.hypot(x - clamp(x, left, left + width), y - clamp(y, top, top + height));
    if (gap < least) [nearest, least] = [node, gap];
  }
  return nearest;
}
