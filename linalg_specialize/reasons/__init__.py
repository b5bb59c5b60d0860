"""Why an op stayed, in words for the user. Nothing here decides a rewrite."""
