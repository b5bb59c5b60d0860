"""Rewrites a text as a plain command line does, with no report. Saying why each op stayed is most of the work."""

from linalg_specialize.options.choices import options_from
from linalg_specialize.stages import Stages
from linalg_specialize.syntax.source import decode, source_of


def output_of(text, **options):
    pieces = []
    Stages(source_of(text, "<string>"), options_from(options)).run(pieces.append)
    return decode(b"".join(pieces))
