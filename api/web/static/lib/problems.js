// What went wrong with a request, in words for people.
import { withReadableTimes } from "./time.js";

// The server's own words for these are meant for programmers.
const BY_CODE = {
  "no-answer": "the server could not be reached. Check your connection and try again",
  "timed-out": "the server did not answer in time. Please try again",
  unauthenticated: "you are not signed in any more. Please sign in again",
  forbidden: "your role is not allowed to do that",
  "store-unavailable": "the casino’s database is not answering. Please try again in a moment",
  "projections-behind": "the records are still being brought up to date. Please try again in a moment",
  "signer-stopped":
    "the casino’s signer has stopped, so no receipt can be made until its operator has put that right",
  "awaits-approval": "nothing has been done yet: this waits on the Approvals page for a second admin",
  contended: "someone else was changing the same account. Please try again",
};

const BY_STATUS = {
  502: "the server is not answering. Please try again in a moment",
  504: "the server did not answer in time. Please try again",
};

/**
 * An RFC 9457 problem. `message` is for people, and `detail` is what the server said.
 * `status` is 0 when no answer came.
 */
export class Problem extends Error {
  constructor({ status = 0, code = status ? "unknown" : "no-answer", detail, errors = [] }) {
    super(BY_CODE[code] ?? BY_STATUS[status] ?? inWords(status, detail, errors));
    Object.assign(this, { status, code, detail, errors });
  }

  /** Whether a command that met this may have been carried out even so. */
  get isUnsure() {
    return this.status === 0 || (this.status >= 500 && !this.isWalletDown);
  }

  /** A sure refusal, though its status is 503: nothing was dealt, and any debit is rolled back. */
  get isWalletDown() {
    return this.code === "wallet-unavailable";
  }
}

/** Thrown for a 202, so that no caller can take it for the command's own answer. */
export class AwaitsApproval extends Problem {
  constructor(answer) {
    super({ status: 202, code: "awaits-approval" });
    this.answer = answer;
  }
}

function inWords(status, detail, errors) {
  const ofField = ({ field, cause }) => `“${field.replaceAll("_", " ")}” ${cause}`;
  const text = errors.length ? errors.map(ofField).join(", and ") : detail;
  return withReadableTimes(text ?? `the server answered ${status}`).replaceAll("`", "");
}
