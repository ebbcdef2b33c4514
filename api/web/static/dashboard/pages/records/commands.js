import { words } from "../../../lib/format.js";

/** The log's commands, in plain words. */
export const COMMANDS = {
  "account.adjust": "Balance adjusted",
  "account.settle_debt": "Debt settled",
  "day.close": "Day closed",
  "day.cut": "Day cut",
  "exclusion.begin": "Excluded",
  "exclusion.end": "Exclusion ended",
  "guest.admit": "Guest admitted",
  "key.create": "Key created",
  "key.revoke": "Key revoked",
  "limit.set": "Limit set",
  "log.verify": "Log verified",
  "payment.cancel": "Payment cancelled",
  "payment.confirm": "Payment confirmed",
  "payment.deposit": "Deposit",
  "payment.reverse": "Payment reversed",
  "payment.withdrawal": "Withdrawal",
  "player.register": "Account opened",
  "policy.publish": "Policy published",
  "reality_check.acknowledge": "Reality check seen",
  "round.act": "Choice made",
  "round.bet": "Bet placed",
  "round.time_out": "Round finished by the house",
  "round.void": "Round voided",
  "rules.publish": "Rules published",
  "server.start": "Server started",
  "server.stop": "Server stopped",
  "session.end": "Signed out",
  "session.open": "Signed in",
  "session.time_out": "Session timed out",
  "switch.set": "Play stopped or resumed",
};

export const commandName = (command) => COMMANDS[command] ?? words(command);
