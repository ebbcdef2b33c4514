// The committed shuffle, written again for the browser, so that a player need not trust the server.

const DECK = [..."cdhs"].flatMap((suit) => [..."A23456789TJQK"].map((rank) => rank + suit));
const WORD_RANGE = 2 ** 32;

const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromHex = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));

async function* randomWords(serverSeed, clientSeed) {
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", fromHex(serverSeed), hmac, false, ["sign"]);
  for (let block = 0; ; block++) {
    const message = new TextEncoder().encode(`${clientSeed}:${block}`);
    const words = new DataView(await crypto.subtle.sign("HMAC", key, message));
    for (let offset = 0; offset < words.byteLength; offset += 4) yield words.getUint32(offset);
  }
}

/** A number below `bound`. Words past the last whole multiple would favour small results. */
export async function uniform(words, bound) {
  const ceiling = WORD_RANGE - (WORD_RANGE % bound);
  for (;;) {
    const { value } = await words.next();
    if (value < ceiling) return value % bound;
  }
}

/** The first `count` cards of the shoe that the two seeds fix. */
export async function drawCards({ serverSeed, clientSeed, decks, count }) {
  const shoe = Array.from({ length: decks }, () => DECK).flat();
  const words = randomWords(serverSeed, clientSeed);
  for (let place = 0; place < Math.min(count, shoe.length); place++) {
    const other = place + (await uniform(words, shoe.length - place));
    [shoe[place], shoe[other]] = [shoe[other], shoe[place]];
  }
  return shoe.slice(0, count);
}

/**
 * Gives `{ verdict, reason }`: the verdict is "verified", "failed" or "unchecked", and the reason
 * is a sentence. `cards` are in the order drawn, and null where one was never shown.
 */
export async function checkRound({ commitment, serverSeed, clientSeed, decks, cards }) {
  const failed = (reason) => ({ verdict: "failed", reason });
  if (!crypto.subtle) {
    return { verdict: "unchecked", reason: "This browser can check a round only over HTTPS." };
  }
  if (!/^[0-9a-f]{64}$/.test(serverSeed)) return failed("The server did not reveal its seed.");
  const digest = await crypto.subtle.digest("SHA-256", fromHex(serverSeed));
  if (toHex(new Uint8Array(digest)) !== commitment) {
    return failed("The revealed seed is not the one that the server committed to.");
  }
  const shoe = await drawCards({ serverSeed, clientSeed, decks, count: cards.length });
  const wrong = cards.findIndex((card, place) => card !== null && card !== shoe[place]);
  if (wrong >= 0) {
    return failed(
      `Card ${wrong + 1} was shown as ${cards[wrong]}, but the seeds give ${shoe[wrong]}.`,
    );
  }
  const shown = cards.filter(Boolean).length;
  return {
    verdict: "verified",
    reason: `The seed matches its commitment, and all ${shown} cards shown follow from the seeds.`,
  };
}
