// The keyboard, which follows the ARIA tree pattern.

const ZOOM_STEP = 1.4;
const PAN_STEP = 90;

const PANS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** Each is given the selected node. */
const KEYS = {
  ArrowDown: (node) => inspect(layout.shown[node.order + 1] ?? node),
  ArrowUp: (node) => inspect(layout.shown[node.order - 1] ?? node),
  ArrowRight: (node) => (node.isOpen ? inspect(node.branches[0]) : toggleInSight(node)),
  ArrowLeft: (node) => (node.isOpen ? toggleInSight(node) : inspect(node.parent ?? node)),
  PageDown: (node) => inspect(sibling(node, 1)),
  PageUp: (node) => inspect(sibling(node, -1)),
  Home: () => inspect(root),
  End: () => inspect(layout.shown.at(-1)),
  Enter: toggleInSight,
  " ": toggleInSight,
  "+": () => zoom(ZOOM_STEP),
  "=": () => zoom(ZOOM_STEP),
  "-": () => zoom(1 / ZOOM_STEP),
  0: fit,
  "/": focusSearch,
};

function sibling(node, step) {
  const siblings = node.parent?.branches ?? [];
  return siblings[siblings.indexOf(node) + step] ?? node;
}

/** Whether the focused element has its own use for a key. */
function isTaken(key, target) {
  if (target.matches("input, select")) return true;
  if (key === "Enter" || key === " ") return target !== stage && target !== document.body;
  return key.length > 1 && target.closest("aside") !== null;
}

function toggleInSight(node) {
  lookAt(node);
  toggle(node);
}

function wireKeys() {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(key in KEYS)) return;
    if (isTaken(key, target)) return;
    event.preventDefault();
    if (key.length > 1) stage.focus();
    if (event.shiftKey && key in PANS) pan(...PANS[key].map((sign) => sign * PAN_STEP));
    else KEYS[key](view.selected);
  });
}
