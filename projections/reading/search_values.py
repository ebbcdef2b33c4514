"""The values by which significant events and the audit trail can be searched."""

_OF_MONEY = (
    *("adjustment", "debt-collect", "debt-write-off", "deposit-reversed", "withdrawal-reversed"),
    *("void", "void-settled", "deposit-reinstated", "withdrawal-reinstated"),
)

SIGNIFICANT_KINDS = (
    *(f"{kind}{of}" for kind in _OF_MONEY for of in ("", " (test account)", " (play money)")),
    *(f"transfer-{how}{of}" for how in ("released", "settled") for of in ("", " (test account)")),
    *("large-deposit", "large-opening-balance", "large-wager", "large-win", "large-withdrawal"),
    *("exclusion", "exclusion-ended", "exclusion-withdrawn", "limit", "person", "status"),
    *("erasure", "policy", "reality-check", "rules", "switch"),
    *("approval-granted", "approval-rejected", "approval-requested"),
    *("desk-rules", "incident", "incident-completed", "refusal"),
    *("key-created", "key-revoked", "master-key", "signing-key"),
    *("sign-in", "sign-in-failed", "sign-out"),
    *("restore", "signer-stopped", "verification", "verification-failed"),
    *("clock-accepted", "clock-corrected", "clock-returned", "clock-step"),
    *("alarm-dismissed", "signer-resumed"),
    *("start", "stop", "webhook-restarted"),
    *("outage", "program-changed", "program-check", "program-check-failed"),
    *("exchange-rate", "tax-terms", "test-account"),
)

_VERBS = {
    "account": ("adjust", "settle_debt"),
    "alert": ("record",),
    "approval": ("reject", "request"),
    "case": ("add_finding", "assign", "close", "erase", "note", "open"),
    "clock": ("accept", "correct", "redate", "watch"),
    "commitment": ("retire",),
    "commitments": ("retired",),
    "currencies": ("index",),
    "day": ("close", "cut"),
    "exclusion": ("begin", "end", "return", "withdraw"),
    "guest": ("admit",),
    "house": ("open",),
    "incident": ("complete", "declare"),
    "key": ("create", "revoke"),
    "limit": ("confirm", "set"),
    "log": ("alarm", "clear_alarm", "dismiss_alarms", "lose_texts", "restore", "verify"),
    "master_key": ("replace",),
    "names": ("index",),
    "payment": ("cancel", "confirm", "deposit", "reinstate", "reverse", "withdrawal"),
    "player": ("erase", "import", "link", "register", "set_status"),
    "policy": ("publish",),
    "program": ("check",),
    "reality_check": ("acknowledge", "choose"),
    "refusal": ("count",),
    "round": ("act", "bet", "time_out", "void"),
    "rules": ("publish",),
    "server": ("outage", "start", "stop"),
    "session": ("end", "open", "time_out"),
    "sign_in": ("count_failures", "end", "open"),
    "signing_key": ("replace",),
    "switch": ("set",),
    "table": ("bet", "clear", "deal", "join", "leave", "open", "time_out"),
    "tax": ("publish",),
    "wallet": ("deliver", "intend", "refuse", "retry", "roll_back", "settle"),
    "webhook": ("add", "advance", "restart"),
}

AUDITED_COMMANDS = tuple(f"{noun}.{verb}" for noun, verbs in _VERBS.items() for verb in verbs)
