"""The edits that turn the text of a graph into what the passes made of it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from heapq import merge
from operator import attrgetter

from ..graph.builder import uses_in
from ..graph.nodes import Gap, Graph, Op, Packs, Site, Variable
from ..kernels.kernel import AddedKernel
from ..printing.template import Template
from ..syntax.skipping import comments_in
from ..syntax.source import Source
from .layout import location_after, newline_of
from .splice import Edit, blank_end, whole_line

_FRESH_PREFIX = b"%ls"
_NAME_CHARACTER = re.compile(rb"[\w$.-]")
_CARRIAGE_RETURN = ord("\r")
_LONGEST_INDENTATION = 4096
_spelling = attrgetter("spelling")
_STEMS = {"collapse_shape": b"collapsed", "expand_shape": b"expanded", "constant": b"cst", "from_elements": b"shape"}


class Editor:
    """Gives the variables that are new or renamed their spelling, and writes the ops of each site that has changed."""

    def __init__(self, source: Source, *, keeps_comments: bool) -> None:
        self._source = source
        self._keeps_comments = keeps_comments
        # Text without comments is for FileCheck, whose patterns expect an op on one line, as MLIR prints it.
        self._keeps_layout = keeps_comments
        self._fresh_count = 0
        self._renamed: list[Variable] = []  # of the user's

    def edits(self, graph: Graph) -> Iterator[Edit]:
        """In the order of the text. The new text of a site is made only when its turn comes."""
        self._renamed = []
        sites = [site for site in graph.sites if site.is_changed]
        # A use can come before its definition, so all names are given first.
        prefixes = list(map(self._name_results, sites))
        mended = sorted(edit for variable in self._renamed for edit in self._mended_uses(variable))
        replaced = map(self._new_text, sites, prefixes)
        return merge(replaced, mended) if mended else replaced

    def _name_results(self, site: Site) -> bytes:
        """Names the site's new values, and returns the prefix of those names.

        Where the results of `%r:3` no longer come from one op, the first that remains is `%r`, and the others are new.
        """
        prefix, kept_names = b"", set()
        for place, op in enumerate(site.ops):
            if _template(op).has_local_names:
                prefix = prefix or self._fresh_prefix()
            if _has_the_old_results(op):
                continue
            for number, result in enumerate(op.results):
                if result.name and result.name not in kept_names:
                    kept_names.add(result.name)
                    spelling = result.name
                else:
                    prefix = prefix or self._fresh_prefix()
                    stem = b"result%d_" % number if number else _stem(op.name)
                    spelling = b"%b_%b%d" % (prefix, stem, place)
                if result.name and spelling != result.spelling:
                    self._renamed.append(result)
                result.spelling = spelling
        return prefix

    def _new_text(self, site: Site, prefix: bytes) -> Edit:
        source = self._source
        next_line = self._next_line(site)
        spans = comments_in(source, site.start, site.end) if self._keeps_comments else ()
        comments = b"".join([source.data[start:end] + next_line for start, end in spans]) if spans else b""
        location, location_end = location_after(source, site.end) if len(site.ops) != 1 else (b"", site.end)
        if site.ops:
            texts = [_op_text(op, prefix, next_line) for op in site.ops]
            if self._keeps_layout and _has_breaks(source, site) and (main := site.main_op):
                from .breaks import with_breaks_of  # MLIR prints no such op, and start-up counts

                place = site.ops.index(main)
                texts[place] = with_breaks_of(source.data[site.start : site.end], texts[place])
            ops = (location + next_line).join(texts)
            return Edit(site.start, site.end, self._kept_apart(comments + ops, site.end))
        if comments:
            return Edit(site.start, location_end, comments)
        span = whole_line(source, site.start, location_end) or (site.start, blank_end(source, location_end))
        return Edit(*span, b"")

    def _mended_uses(self, variable: Variable) -> Iterator[Edit]:
        for user in variable.uses:
            if isinstance(user, Gap):
                spans = [span for span, used in zip(user.mentions, user.operands) if used is variable]
            elif user.is_added:
                continue
            else:
                uses = uses_in(self._source, user.site.name_start, user.site.end)
                spans = [
                    (use.start, use.end) for use in uses if (use.name, use.number) == (variable.name, variable.number)
                ]
            for start, end in spans:
                if self._source.data[start:end] != variable.spelling:
                    yield Edit(start, end, self._with_its_comments(variable.spelling, start, end))

    def _with_its_comments(self, name: bytes, start: int, end: int) -> bytes:
        """A comment may stand between `%r` and `#1`."""
        comments = list(comments_in(self._source, start, end)) if self._keeps_comments else []
        text = name + b"".join(b" " + self._source.data[slice(*span)] + self._newline for span in comments)
        return text if comments else self._kept_apart(text, end)

    def _kept_apart(self, text: bytes, end: int) -> bytes:
        """Keeps the text's last word from running into what follows, as `%r` for `%r#1` in `%r#1into` would."""
        return text + b" " if _NAME_CHARACTER.match(self._source.data, end) else text

    def _next_line(self, site: Site) -> bytes:
        """The line end and the indentation before the op, or just a line end if it does not start its line."""
        data, start = self._source.data, site.start
        line_feed = data.rfind(b"\n", start - _LONGEST_INDENTATION if start > _LONGEST_INDENTATION else 0, start)
        if line_feed < 0 or not (text := data[line_feed:start]).isspace():
            return self._newline
        return b"\r" + text if line_feed and data[line_feed - 1] == _CARRIAGE_RETURN else text

    @cached_property
    def _newline(self) -> bytes:
        return newline_of(self._source)

    @cached_property
    def _taken_prefixes(self) -> set[bytes]:
        source, taken, offset = self._source, set(), 0
        while (offset := source.find(_FRESH_PREFIX, offset, source.size)) >= 0:
            taken.add(source.data[offset : offset + 24].partition(b"_")[0])
            offset += 1
        return taken

    def _fresh_prefix(self) -> bytes:
        """A prefix such as `%ls7` that starts no name in the file."""
        while True:
            self._fresh_count += 1
            if (prefix := b"%b%d" % (_FRESH_PREFIX, self._fresh_count)) not in self._taken_prefixes:
                return prefix


def _has_breaks(source: Source, site: Site) -> bool:
    """Whether a line ends within the op, and not just within a region that starts on its first line."""
    first = source.data.find(b"\n", site.start, site.end)
    if first < 0:
        return False
    last = source.data.rfind(b"\n", first, site.end)
    opens_region = source.data[first - 4 : first].rstrip().endswith((b") {", b"({"))
    return not (opens_region and source.data[last : site.end].lstrip().startswith(b"}"))


def _has_the_old_results(op: Op) -> bool:
    """Whether its results are written as the user's were. Only a linalg op is known without a name for them."""
    site = op.site
    assert site.original
    return op.results == site.original.results and (site.packs != () or op.kernel.is_linalg)


def _template(op: Op) -> Template:
    kernel = op.kernel
    assert isinstance(kernel, AddedKernel)
    return kernel.text


def _op_text(op: Op, prefix: bytes, next_line: bytes) -> bytes:
    site = op.site
    results = _packs_text(site.packs) if _has_the_old_results(op) else b", ".join(map(_spelling, op.results))
    text = _template(op).fill(map(_spelling, op.operands), prefix, next_line, site.words)
    return b"%b = %b" % (results, text) if results else text


@lru_cache(2**13)  # each function numbers its values anew
def _packs_text(packs: Packs) -> bytes:
    return b", ".join(name if count == 1 else b"%b:%d" % (name, count) for name, count in packs)


@cache
def _stem(op_name: str) -> bytes:
    """What the result of such an op is called."""
    dialect, _, name = op_name.partition(".")
    return _STEMS.get(name) or (name.encode() if dialect in ("linalg", "tensor", "memref") else b"scalar")
