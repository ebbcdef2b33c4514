"""The theoretical return of a rule set, worked out from the rules themselves."""
