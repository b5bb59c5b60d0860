"""Picks the windows of a graph, and tries the rules on them in order."""
