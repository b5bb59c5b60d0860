"""A file's structured linalg ops as (name, start, end), found in two independent ways."""

from linalg_specialize.catalog.ops import OPS
from linalg_specialize.graph.builder import Builder
from linalg_specialize.syntax.parser import parse_span
from linalg_specialize.syntax.source import Source
from linalg_specialize.syntax.tree import Tree, descendants, end_of, node, start_of


def ops_by_scanner(text):
    sites = [site for graph in Builder(Source(text.encode(), ""), 22) for site in graph.sites if site.form]
    return [(site.name.decode().removeprefix("linalg."), site.start, site.end) for site in sites]


def ops_by_grammar(text):
    """For text in the generic op form."""
    source, found = Source(text.encode(), ""), []
    for branch in descendants(parse_span(source, 0, source.size, "file")):
        if isinstance(branch, Tree) and (op := node(branch, "quoted_op")):
            dialect, _, name = op.children[0].strip('"').partition(".")
            if dialect == "linalg" and name in OPS:
                found.append((name, start_of(branch), end_of(op)))
    return found
