// The page follows the system's light or dark, unless its reader has chosen the other.
const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

function apply(chosen) {
  root.dataset.theme = chosen ?? (system.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}

function remembered() {
  try {
    return localStorage.getItem("theme");
  } catch {
    return null; // A framed page may be denied storage.
  }
}

export function switchTheme() {
  const chosen = root.dataset.theme === "dark" ? "light" : "dark";
  apply(chosen);
  try {
    if ((chosen === "dark") === system.matches) localStorage.removeItem("theme");
    else localStorage.setItem("theme", chosen);
  } catch {
    // As above. The choice then lasts until the page is left.
  }
}

apply(remembered());
system.addEventListener("change", () => apply(remembered()));
