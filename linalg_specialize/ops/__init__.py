"""The known ops. Each has one definition: its syntax, its verifier, its meaning, its effects and its printing."""
