// Opening the page.

/** One entry per colour, as the rarest of many classes share one. */
function showLegend() {
  const keys = tree.scale ?? classes;
  const namesByColour = new Map(keys.map(({ colour }) => [colour, []]));
  for (const { name, colour } of keys) namesByColour.get(colour).push(name);
  const entries = [...namesByColour].sort((a, b) => a[1].length - b[1].length);
  const items = entries.map(([colour, names]) => {
    const text = names.length > 1 ? `${wholeNumber(names.length)} other classes` : names[0];
    return withAttributes(element("li", swatch(colour), text), { title: names.join(", ") });
  });
  fill(byId("legend"), element("li", `${tree.legendTitle}:`), items);
}

function reset() {
  byId("trial").reset();
  find((byId("search").value = ""));
  select(root);
  showOpening();
}

function wireButtons() {
  const actions = {
    "unfold-all": () => showLevels(Infinity),
    "fold-all": () => showLevels(1),
    reset,
    lost: () => lookAt(view.selected),
    "zoom-in": () => zoom(ZOOM_STEP),
    "zoom-out": () => zoom(1 / ZOOM_STEP),
    fit,
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
}

let hasOpened = false;

function openTree() {
  hasOpened = camera.width > 0 && camera.height > 0;
  showOpening();
  if (tree.entries) enterCase(tree.entries);
}

function followResize() {
  const wasInSight = !distanceOut(view.selected);
  measureStage();
  if (!hasOpened) openTree(); // in a frame that was hidden until now
  else if (camera.isFitted) fit();
  else if (wasInSight && distanceOut(view.selected)) panTo(boxAround([view.selected]));
  paint();
}

/** Give the picture a landscape sheet if a portrait one would shrink it much. */
function turnPicture() {
  const { naturalWidth, naturalHeight, classList } = byId("picture");
  classList.toggle("wide", naturalWidth > Math.max(1000, 1.1 * naturalHeight));
}

linkNodes();
byId("subtitle").textContent = tree.summary[0];
byId("counts-help").hidden = !tree.hasCounts;
byId("box-meaning").textContent = tree.boxMeaning;
showLegend();
showTab("details-tab");
showDetails(root);
measureStage();
arrange();
for (const wire of [wireTabs, wireTrial, wireSegments, wireSearch]) wire();
for (const wire of [wirePointer, wireKeys, wireButtons]) wire();
openTree();
paint();
window.addEventListener("beforeprint", turnPicture);
new ResizeObserver(followResize).observe(stage);
