for (const link of document.querySelectorAll("a[data-svg]")) {
  link.addEventListener("click", () => {
    const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  });
}

// Paper cannot be clicked, so folded tables are opened for printing.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details.numbers:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
