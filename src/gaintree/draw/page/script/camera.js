// Which part of the layout the window shows, and how large.

/** Below this scale words are illegible, and the canvas draws an overview instead of cards. */
const CARD_SCALE = 0.55;
const READING_SCALE = 0.85;
const LARGEST_FIT = 1.3;
const LARGEST_SCALE = 3;

const stage = byId("stage");
const camera = { x: 0, y: 0, scale: 1, scaleX: 1, width: 0, height: 0, isFitted: true };

const screenX = (x) => camera.x + x * camera.scaleX;
const screenY = (y) => camera.y + y * camera.scale;
const isOverview = () => camera.scale < CARD_SCALE;
const margin = () => clamp(camera.width / 40, 8, 14);

function measureStage() {
  Object.assign(camera, { width: stage.clientWidth, height: stage.clientHeight });
}

function scaleToSpan(room, span) {
  return Math.max(room - 2 * margin(), 1) / span;
}

function scaleToFit({ left, top, right, bottom }) {
  const across = scaleToSpan(camera.width, right - left);
  return Math.min(across, scaleToSpan(camera.height, bottom - top), LARGEST_FIT);
}

/** Show the layout's point (x, y) at a point of the window. */
function aim(x, y, atX, atY, scale = camera.scale) {
  const { left, top, right, bottom } = layout.box;
  // A large tree is far taller than wide. Its overview keeps the window's width, or it would
  // shrink to a sliver.
  const scaleX = Math.max(scale, Math.min(CARD_SCALE, scaleToSpan(camera.width, right - left)));
  const kept = 60; // of the tree, in sight however far it is dragged
  camera.x = clamp(atX - x * scaleX, kept - right * scaleX, camera.width - kept - left * scaleX);
  camera.y = clamp(atY - y * scale, kept - bottom * scale, camera.height - kept - top * scale);
  Object.assign(camera, { scale, scaleX, isFitted: false });
  redraw();
}

function layoutPoint(atX, atY) {
  return [(atX - camera.x) / camera.scaleX, (atY - camera.y) / camera.scale];
}

function pan(dx, dy) {
  aim(...layoutPoint(0, 0), dx, dy);
}

function zoomAt(factor, atX, atY) {
  const least = Math.min(0.7 * scaleToFit(layout.box), camera.scale);
  aim(...layoutPoint(atX, atY), atX, atY, clamp(camera.scale * factor, least, LARGEST_SCALE));
  // Zooming in on empty space would leave the window blank.
  const nearest = layout.shown.reduce((a, b) => (distanceOut(b) < distanceOut(a) ? b : a));
  if (distanceOut(nearest)) panTo(boxAround([nearest]));
}

/** Zoom about the selected node if it is in the window, and otherwise about the middle. */
function zoom(factor) {
  const node = view.selected;
  if (distanceOut(node)) return zoomAt(factor, camera.width / 2, camera.height / 2);
  zoomAt(factor, ...screenPoint(node));
  panTo(boxAround([node]));
}

function screenPoint(node) {
  return [screenX((node.x + cardEnd(node)) / 2), screenY(node.y)];
}

/** How far outside the window the middle of a node's card is. */
function distanceOut(node) {
  const [x, y] = screenPoint(node);
  return Math.hypot(x - clamp(x, 0, camera.width), y - clamp(y, 0, camera.height));
}

function centre({ left, top, right, bottom }, scale) {
  aim((left + right) / 2, (top + bottom) / 2, camera.width / 2, camera.height / 2, scale);
}

function fit() {
  centre(layout.box, scaleToFit(layout.box));
  camera.isFitted = true;
}

/** Pan as little as brings a box into the window; if it is too large, its top right. */
function panTo({ left, top, right, bottom }) {
  const gap = margin();
  const dx = Math.min(Math.max(0, gap - screenX(left)), camera.width - gap - screenX(right));
  const dy = Math.max(Math.min(0, camera.height - gap - screenY(bottom)), gap - screenY(top));
  if (Math.abs(dx) + Math.abs(dy) > 0.5) pan(dx, dy);
}

/** Bring a node into the window, at a size that can be read. */
function lookAt(node) {
  const box = boxAround([node]);
  if (isOverview()) centre(box, READING_SCALE);
  else panTo(box);
}

/** Show all of some nodes if they would be legible, or else the one that matters most. */
function frame(some, main) {
  const box = boxAround(some);
  if (scaleToFit(layout.box) >= WHOLE_SCALE) fit();
  else if (scaleToFit(box) >= CARD_SCALE) centre(box, Math.min(scaleToFit(box), 1));
  else {
    centre(boxAround([main]), READING_SCALE);
    // Spend the window on the way to a leaf, or on what follows the root, not on empty space.
    const { left, right } = boxAround([main]);
    pan(main.parent ? camera.width - 2 * margin() - screenX(right) : margin() - screenX(left), 0);
  }
}
