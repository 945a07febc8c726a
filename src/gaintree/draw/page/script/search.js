// Finding nodes by their condition, the column they test or the class they predict.

const search = { matches: [], at: 0 };

/** Ignore case and what parts words, and let a keyboard's signs stand for the printed ones. */
function searchable(text) {
  const signed = text.replaceAll("<=", "≤").replaceAll("!=", "≠");
  return signed.normalize("NFKC").toLowerCase().replace(/[\s_]+|[-.](?!\d)/g, "");
}

function searchTextOf(node) {
  // A long list of categories is cut short in the condition.
  const listed = (node.codes ?? []).map((code) => features[node.parent.feature].categories[code]);
  const texts = [node.condition ?? "", node.merged ?? "", titleOf(node), ...listed];
  return texts.map(searchable).join("\n");
}

function find(text) {
  const query = searchable(text);
  const isMatch = (node) => (node.searchText ??= searchTextOf(node)).includes(query);
  search.matches = query ? nodes.filter(isMatch) : [];
  view.matches = new Set(search.matches);
  byId("previous").disabled = byId("next").disabled = !search.matches.length;
  byId("found").textContent = query && "No match";
  refresh();
  showMatch(0);
}

function showMatch(at) {
  const { length } = search.matches;
  if (!length) return;
  search.at = (at + length) % length;
  const [place, total] = [search.at + 1, length].map(wholeNumber);
  byId("found").textContent = `${place} of ${total}`;
  inspect(search.matches[search.at]);
}

function focusSearch() {
  byId("search").focus();
  byId("search").select();
}

function wireSearch() {
  const box = byId("search");
  box.addEventListener("input", () => find(box.value));
  box.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
    if (isComposing) return;
    if (key === "Enter") showMatch(search.at + (shiftKey ? -1 : 1));
    if (key !== "Escape") return;
    find((box.value = ""));
    stage.focus();
  });
  byId("previous").addEventListener("click", () => showMatch(search.at - 1));
  byId("next").addEventListener("click", () => showMatch(search.at + 1));
}
