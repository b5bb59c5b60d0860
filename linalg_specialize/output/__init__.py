"""Turns the changes of a graph into edits, and the edits into the output."""
