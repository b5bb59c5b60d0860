"""Finds composites, and moves each one's ops into a function. The search is not trusted: `proof/tags.py` decides."""
