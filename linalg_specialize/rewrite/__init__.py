"""Runs the pipeline over a file: finds each op, remembers what became of ops like it, and splices the text."""
