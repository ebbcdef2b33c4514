// Shell commands that play a casino's first round. They need only bash and curl.

const CURRENCY = "EUR";

/** The game's smallest bet, and a deposit of a hundred of them. */
export function amountsFor(game) {
  const bet = (game.currency_limits[CURRENCY] ?? game.limits).min;
  return { bet, deposit: 100 * bet };
}

/** Without a `key`, it uses the shell's own $KEY. The brackets let a refusal end it, not the shell. */
export function snippetFor({ game, key, isTest }) {
  const { bet, deposit } = amountsFor(game);
  const player = { external_id: isTest ? "first-test" : "first-player", currency: CURRENCY };
  return String.raw`(
set -eo pipefail
URL='${location.origin}'
KEY=${key ?? "${KEY:?set it to an operator key}"}
random() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }
field() { grep -o "\"$1\":\"[^\"]*" | sed -n '1s/.*"//p'; }
post() {
  ANSWER=$(curl -sS --fail-with-body "$URL$2" -d "$3" -H "Authorization: Bearer $1" \
    -H "Idempotency-Key: $(random)" -H 'Content-Type: application/json') ||
    { echo "$ANSWER" >&2; exit 1; }
  echo "$ANSWER"
}
PLAYER=$(post $KEY /v1/players '${JSON.stringify({ ...player, test: isTest })}')
ID=$(echo "$PLAYER" | field id)
post $KEY /v1/players/$ID/deposits '{"amount":${deposit},"reference":"'$(random)'"}' >/dev/null
TOKEN=$(post $KEY /v1/players/$ID/sessions '{}' | field token)
post $TOKEN /v1/rounds '{"game":"${game.id}","bets":[{"spot":"${game.spots[0]}","amount":${bet}}],
  "client_seed":"'$(random)'","commitment":"'$(echo "$PLAYER" | field commitment)'"}' >/dev/null
echo "The round is dealt. Play on at $URL/play#token=$TOKEN"
)
`;
}
