// Narrows the lists to the rows that have every typed word. A style rule hides the others, so the
// filter also holds for rows that an update brings.
"use strict";

const filterRule = new CSSStyleSheet();
document.adoptedStyleSheets = [filterRule];

addEventListener("input", ({ target }) => {
  if (target.id !== "filter") return;
  const words = target.value.toLowerCase().split(/\s+/).filter(Boolean);
  const match = `[data-find]${words.map((word) => `[data-find*="${CSS.escape(word)}"]`).join("")}`;
  const hidden = `[data-find]:not(${match}), .more > summary, .filtered > .card:not(:has(${match})), main:has(${match}) #no-match`;
  filterRule.replaceSync(words.length ? `#no-match { display: block } ${hidden} { display: none !important }` : "");
  for (const folded of document.querySelectorAll(".filtered .more")) folded.open = words.length > 0;
});
