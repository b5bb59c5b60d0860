"""The values and ops of a file: what defines each value, what uses it, and what each known op means."""
