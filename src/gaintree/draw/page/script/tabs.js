// The side panel's tabs.

const tabs = [...byId("tabs").children];

function showTab(id) {
  for (const tab of tabs) {
    const isChosen = tab.id === id;
    Object.assign(tab, { ariaSelected: isChosen, tabIndex: isChosen ? 0 : -1 });
    byId(tab.getAttribute("aria-controls")).hidden = !isChosen;
  }
  markSegments();
}

function wireTabs() {
  tabs.forEach((tab, at) => {
    tab.addEventListener("click", () => showTab(tab.id));
    tab.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (!step) return;
      const next = tabs.at((at + step) % tabs.length);
      showTab(next.id);
      next.focus();
    });
  });
}
