// Mouse, wheel and touch on the tree.

/** How far a press may wander, in pixels, and still be a click. */
const CLICK_SLACK = 5;

const gesture = { points: new Map(), isDrag: false };

function pointOf(event) {
  const { left, top } = stage.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

function press(event) {
  if (event.button !== 0) return;
  gesture.points.set(event.pointerId, pointOf(event));
  gesture.isDrag = gesture.points.size > 1;
}

function move(event) {
  const before = gesture.points.get(event.pointerId);
  if (!before) return;
  const now = pointOf(event);
  if (!gesture.isDrag && distance(before, now) < CLICK_SLACK) return;
  gesture.isDrag = true;
  // The card that was pressed may leave the document while the drag goes on.
  stage.setPointerCapture(event.pointerId);
  stage.classList.add("dragging");
  gesture.points.set(event.pointerId, now);
  const other = [...gesture.points.values()].find((point) => point !== now);
  const { size } = gesture.points;
  pan((now.x - before.x) / size, (now.y - before.y) / size);
  if (!other) return;
  const spread = distance(now, other) / Math.max(distance(before, other), 1);
  zoomAt(spread, (now.x + other.x) / 2, (now.y + other.y) / 2);
}

function release(event) {
  gesture.points.delete(event.pointerId);
  stage.classList.remove("dragging");
}

function click(event) {
  if (gesture.isDrag) return;
  const card = event.target.closest(".node");
  const node = isOverview() ? overviewNodeAt(pointOf(event)) : nodeOfCard(card);
  if (!node) return;
  if (event.target.closest(".toggle") || event.detail === 2) return toggle(node);
  inspect(node);
}

function turnWheel(event) {
  event.preventDefault();
  const unit = event.deltaMode ? 30 : 1; // lines, rather than pixels
  const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
  const { x, y } = pointOf(event);
  if (event.shiftKey) pan(0, -(dy || dx));
  else if (Math.abs(dx) > Math.abs(dy)) pan(-dx, 0);
  // A pinch on a trackpad arrives as small turns with Ctrl held.
  else zoomAt(Math.exp(clamp(-dy * (event.ctrlKey ? 0.01 : 0.002), -0.5, 0.5)), x, y);
}

function wirePointer() {
  stage.addEventListener("pointerdown", press);
  stage.addEventListener("click", click);
  stage.addEventListener("wheel", turnWheel, { passive: false });
  window.addEventListener("pointermove", move);
  window.addEventListener("pointerup", release);
  window.addEventListener("pointercancel", release);
}
