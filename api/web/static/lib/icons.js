import { html } from "./view.js";

const PATHS = {
  overview: "M4 19V11M10 19V5M16 19v-9M21 19H3",
  rounds: "M9 4h10v14H9zM6 7l-2.5.7L7 21l7-1.9",
  players: "M12 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7zM5 20a7 6 0 0 1 14 0",
  games: "M12 3l8 9-8 9-8-9z",
  wallets: "M4 7h16v12H4zM4 7l12-3v3M20 11h-5v4h5",
  cases: "M3 6h6l2 2h10v11H3zM3 11h18",
  approvals: "M2.5 12.5l4 4L15 8M12 16l.5.5L21 8",
  incidents: "M13 3 5 14h6l-1 7 8-11h-6z",
  reports: "M6 3h8l4 4v14H6zM14 3v4h4M9 12h6M9 16h6",
  audit: "M12 3l7 3v6c0 4-3 7.5-7 9-4-1.5-7-5-7-9V6zM9 12l2 2 4-4",
  search: "M11 17a6 6 0 1 0 0-12 6 6 0 0 0 0 12zM15.5 15.5 20 20",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6 6l12 12M18 6 6 18",
  warning: "M12 4 2.5 20h19zM12 10v4.5M12 17.4v.1",
  info: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18zM12 11v5M12 7.9v.1",
  first: "M6 6v12M18 6l-7 6 7 6",
  back: "M15 6l-7 6 7 6",
  forward: "M9 6l7 6-7 6",
  last: "M18 6v12M6 6l7 6-7 6",
  play: "M8 5l11 7-11 7z",
  pause: "M9 5v14M15 5v14",
  outside: "M14 4h6v6M20 4l-9 9M18 14v6H4V6h6",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  theme: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18zM12 3v18M12 8l4.5-3.5M12 13l7.5-5.5M12 18l8.8-6",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
