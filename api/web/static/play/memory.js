// What must outlive a reload. It is this tab's alone, and goes when the tab is closed.
const NAME = "pitledger-play";

function read() {
  try {
    return JSON.parse(sessionStorage.getItem(NAME)) ?? {};
  } catch {
    return {}; // A framed page may be denied storage. It then remembers until it is reloaded.
  }
}

export let memory = read();

export function remember(changes) {
  memory = { ...memory, ...changes };
  try {
    sessionStorage.setItem(NAME, JSON.stringify(memory));
  } catch {
    // As above.
  }
}

/** The way back to the site belongs to the tab, and is wanted most once a session has ended. */
export function forgetAllBut(kept) {
  memory = { site: memory.site };
  remember(kept);
}
