// The server's refusals, in words for a player.
import { sentence, words } from "../lib/format.js";

const WORDS = {
  "insufficient-funds": "Your balance does not cover that.",
  "limit-exceeded": "That would take you past one of your limits.",
  "wallet-refused":
    "Your casino did not allow that stake, so no money was taken. Its support can tell you why.",
  "wallet-unavailable":
    "Your casino’s wallet is not answering, so that stake was not placed. " +
    "Any money taken for it comes back. Please try again in a moment.",
  excluded: "You are excluded from play.",
  "account-frozen": "Your account is frozen, so you cannot bet. Your casino’s support can tell you more.",
  "account-closed": "Your account is closed. Ask your casino’s support about any money that is left in it.",
  "reality-check-due": "It is time to look at how long you have played.",
  "too-soon": "There is a short pause between rounds. Try again in a moment.",
  "round-open": "A round is under way, and must end first.",
  "stale-step": "The round had moved on. This is how it stands now.",
  "illegal-action": "That is no longer possible. This is how the round stands now.",
  "stale-commitment": "The shoe changed before your bet was taken. Please bet again.",
  "rules-changed": "The rules changed before the deal. Please read them and bet again.",
  "bet-expired": "The table was out of service, so your bet was not taken. Please bet again.",
  "bet-abandoned": "It waited too long for a deal, so it was taken back. Please bet again.",
  "game-disabled": "This game is closed for now.",
  "seated-elsewhere": "You have a seat at another table. Leave that one first.",
  "table-full": "Every seat at that table is taken.",
  "table-closed": "Everyone has left that table.",
  "wrong-currency": "That table plays in another currency.",
  "not-seated": "You no longer have a seat. One that goes without a bet for long is given up.",
  "no-bet": "Place a bet first.",
  "no-answer": "The casino cannot be reached. Check your connection and try again.",
  "timed-out": "The casino did not answer in time. Please try again.",
  "session-ended":
    "Your session has ended. If your account is still open, your casino’s site can start a new one. " +
    "Your balance is kept, and the house finishes a round that you do not come back to.",
  "signed-out": "You have signed out, and your balance is kept.",
  "guest-left":
    "Your guest session has ended, and its play money and history went with it. " +
    "Play for fun starts a new one.",
  unauthenticated: "That token is not known here. Open the games again from your casino’s site.",
  "staff-key": "That is a staff key. Playing takes a player’s session token.",
  "no-guests":
    "This casino does not admit guests. Sign in at its own site, which will bring you here. " +
    "If you run it, put guests = true in pitledger.toml.",
  "no-invitation": "No open table has that invite code.",
};

export const inWords = (refusal) =>
  refusal.words ?? WORDS[refusal.code] ?? `${sentence(refusal.message ?? words(refusal.code))}.`;
