"""A file's structured linalg ops as (name, start, end), found in two independent ways."""

from linalg_specialize.catalog.ops import OPS
from linalg_specialize.syntax.parser import parse_span
from linalg_specialize.syntax.scanner import Scanner
from linalg_specialize.syntax.source import Source
from linalg_specialize.syntax.tree import Node, descendants, end_of, node, start_of


def ops_by_scanner(text):
    scanner, found = Scanner(Source(text.encode(), ""), {name.encode() for name in OPS}), []
    for site in scanner:
        found.append((site.name.decode(), site.start, site.end))
        scanner.enter(site)
    return found


def ops_by_grammar(text):
    """For text in the generic op form."""
    source, found = Source(text.encode(), ""), []
    for branch in descendants(parse_span(source, 0, source.size, "file")):
        if isinstance(branch, Node) and (op := node(branch, "quoted_op")):
            dialect, _, name = op.children[0].strip('"').partition(".")
            if dialect == "linalg" and name in OPS:
                found.append((name, start_of(branch), end_of(op)))
    return found
