"""The compliance desk: cases and the rules that open them, refusals, approvals and incidents."""
