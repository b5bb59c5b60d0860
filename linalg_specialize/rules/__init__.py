"""Each rule sees a window of ops, and proposes a replacement for the last."""
