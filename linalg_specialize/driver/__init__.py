"""One run over a file: builds each graph, runs the passes on it, and writes the text and the report."""
