"""Questions about a structured op: its dimensions, its kind and its invariants."""
