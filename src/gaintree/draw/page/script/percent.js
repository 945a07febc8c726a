// The twin of `percent` in wording.py, for shares that exist only once a case is typed.

function percent(share) {
  if (share > 1e-12 && share < 0.0005) return "<0.1%";
  if (1 - share > 1e-12 && 1 - share <= 0.0005) return ">99.9%";
  const points = 100 * share;
  // Python rounds an exact tie to the even digit, and toFixed rounds it up.
  const rounded = (points % 1 === 0.25 ? points - 0.01 : points).toFixed(1);
  return `${rounded.replace(/\.0$/, "")}%`;
}
