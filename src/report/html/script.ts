// These functions run in the browser, sent as their own source text: each may use nothing from outside itself.

export const scriptOf = (functions: (() => void)[]) => functions.map((run) => `(${run})();\n`).join("");

/** j and k move through a list, / searches, and any other key follows the element that names it in `data-key`. */
function keyboard() {
  for (const hint of document.querySelectorAll<HTMLElement>("[data-key-hint]")) hint.hidden = false;
  document.addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input:not([type=radio]), select, textarea")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    if (event.key === "j" || event.key === "k") {
      const links = [...document.querySelectorAll<HTMLElement>(".row-link")];
      links[Math.max(0, links.indexOf(target) + (event.key === "j" ? 1 : -1))]?.focus();
      return;
    }
    const named = document.querySelector<HTMLElement>(`[data-key="${CSS.escape(event.key)}"]`);
    if (!named) return;
    event.preventDefault();
    if (named.matches("a")) named.click();
    else named.focus();
  });
}

function copyButtons() {
  // Browsers offer the clipboard only on HTTPS and localhost.
  if (!navigator.clipboard) return;
  for (const button of document.querySelectorAll<HTMLElement>("[data-copy]")) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(button.dataset.copy ?? "");
      button.textContent = "Copied";
      setTimeout(() => button.replaceChildren("Copy"), 1500);
    });
  }
}

/** What both the app and the report file run. */
export const readingScript = scriptOf([keyboard, copyButtons]);
