"""--retarget, and the warnings for a file that was written for another release."""

import re
from contextlib import nullcontext

import pytest

from linalg_specialize import SpecializeError, compare, specialize
from linalg_specialize.catalog.releases import RELEASES
from linalg_specialize.output.splice import Edit

from . import programs
from .migrations import CASES, MAPS, PACKS, SPELLINGS, generic, program


def warnings(text, **options):
    return [f"{each.line}:{each.column} {each.message}" for each in specialize(text, **options).report.warnings]


def moved(text, target, **options):
    return specialize(text, target=target, retarget=True, verify=True, **options).text


@pytest.mark.parametrize("name", CASES)
def test_a_run_warns_just_where_the_target_rejects_the_output(name):
    text, taken_by, moves_to = CASES[name]
    for target in RELEASES:
        assert bool(warnings(text, target=target, sources=())) == (target not in taken_by), target
        assert bool(warnings(text, target=target, retarget=True)) == (target not in moves_to), target


@pytest.mark.parametrize("name", CASES)
def test_retargeting_is_proved_and_final(name):
    text, taken_by, moves_to = CASES[name]
    for target in RELEASES:
        output = moved(text, target)
        assert (output != text) == (target in moves_to and target not in taken_by), target
        assert moved(output, target) == output


@pytest.mark.parametrize("name", ["linalg.pack, quoted", "comment between arguments", "alias of an alias"])
def test_the_layout_makes_no_difference(name):
    def relaid(text):
        return "\ufeff" + text.replace("\n    ", "\n\t").replace("\n", "\r\n").rstrip()

    text = CASES[name].text
    assert moved(relaid(text), 19) == relaid(moved(text, 19))


@pytest.mark.parametrize("name", [name for name in PACKS if name.startswith("tensor")])
def test_a_pack_changes_only_its_dialect(name):
    old, new = PACKS[name], PACKS[name.replace("tensor", "linalg", 1)]
    assert moved(old.text, 21) == (new.text if 21 in new.taken_by else old.text)
    assert moved(new.text, 20) == (old.text if 20 in old.taken_by else new.text)


@pytest.mark.parametrize(
    ("clauses", "is_right"), [("", True), ("outer_dims_perm = [0, 1]", True), ("outer_dims_perm = [1, 0]", False)]
)
def test_verify_proves_a_moved_pack_by_what_it_computes(monkeypatch, clauses, is_right):
    types = "tensor<4x4xf32> -> tensor<2x2x2x2xf32>"
    pack = f"%r = tensor.pack %x inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %p : {types}"
    text = programs.program("x: tensor<4x4xf32>; p: tensor<2x2x2x2xf32>", pack)

    def rigged(start, end, name):
        return Edit(start, end + len(" %x"), b"%b %%x %b" % (name, clauses.encode()))

    monkeypatch.setattr("linalg_specialize.retarget.respelling.Edit", rigged)
    with nullcontext() if is_right else pytest.raises(SpecializeError, match="cannot prove the output"):
        assert f"linalg.pack %x {clauses} inner" in moved(text, 21)


@pytest.mark.parametrize("name", ["old map", "old opaque map", "old map of nothing", "old quoted map"])
def test_a_map_changes_only_its_last_argument(name):
    text = MAPS[name].text
    output = moved(text, 22)
    assert re.sub(r"(, )?%init0: f32", "", output, count=1) == text != output
    assert moved(output, 21) == text


def test_a_comment_outlives_the_argument_after_it():
    assert re.search(r"\(%p: f32 // in\n *\) \{", moved(MAPS["comment between arguments"].text, 21))


def test_the_new_argument_hides_no_other_name():
    text = MAPS["old opaque map"].text.replace("%p", "%init0")
    assert "(%init0: f32, %init_0: f32)" in moved(text, 22)


def test_comparing_forgives_no_argument_that_is_used():
    text = MAPS["opaque map that reads its init"].text
    assert not compare(text, MAPS["old opaque map"].text).proved
    assert not compare(MAPS["new opaque map"].text, text).proved


def test_comparing_tells_a_pack_from_an_unpack():
    text = PACKS["tensor.pack, padded"].text
    assert compare(text, text.replace("tensor.pack", "linalg.pack")).proved
    assert not compare(text, text.replace("tensor.pack", "linalg.unpack")).proved


def test_an_alias_goes_only_where_the_target_cannot_parse_it():
    text = SPELLINGS["alias of a kind"].text
    assert moved(text, 20).startswith("func.func")
    assert moved(text, 24).startswith("#kind =")


def test_an_alias_stays_for_an_op_that_stays():
    text = SPELLINGS["alias of a kind"].text
    assert moved(text, 20, skip="*") == text


def test_each_part_of_a_file_has_its_own_aliases():
    unused, used = SPELLINGS["alias of a kind"].text, CASES["alias that stays in use"].text
    output = moved(f"{unused}// -----\n{used}// -----\n// #kind is no use.\n{unused}", 20)
    assert ["#kind =" in part for part in output.split("// -----")] == [False, True, False]


def test_the_report_lists_respelled_ops_in_order():
    ops = [
        "%a = tensor.unpack %tiles inner_dims_pos = [0] inner_tiles = [4] into %seven : T(tiles) -> T(seven)",
        "%e = linalg.exp on(v, v) -> T(v)",
        "%f = linalg.map on(v) () { linalg.yield %s : f32 }",
        "%g = linalg.copy on(v, v) -> T(v)",
    ]
    report = specialize(program("\n".join(ops)), target=24, retarget=True).report
    assert [(op.line, op.function, op.op, op.result) for op in report.ops] == [
        (2, "f", "tensor.unpack", "linalg.unpack"),
        (3, "f", "linalg.exp", "linalg.elementwise"),
        (4, "f", "linalg.map", "linalg.map"),
        (5, "f", "linalg.copy", None),
    ]


def test_a_warning_is_in_the_names_of_its_own_op():
    first = CASES["fill from a tensor"].text
    text = first + first.replace("@f", "@g").replace("%z", "%other")
    assert [each.split()[0] for each in warnings(text, retarget=True)] == ["2:8", "6:8"]
    assert len(warnings(text)) == 1  # without --retarget, once is enough


_ADD = program("%r = linalg.add on(v, v, v) -> T(v)")


def script(op):
    return f"transform.named_sequence @main(%root: !transform.any_op) {{\n  {op}\n  transform.yield\n}}\n"


MATCHES = [
    '%m = transform.structured.match ops{["linalg.copy", "linalg.add"]} in %root : (!t) -> !t',
    '%m = "transform.structured.match"(%root) <{ops = ["linalg.add"]}> : (!t) -> !t',
    'transform.match.operation_name %root ["linalg.add"] : !transform.any_op',
    '%m = transform.cast %root : !transform.any_op to !transform.op<"linalg.add">',
    '%m = pdl.operation "linalg.add"(%root : !pdl.value)',
]


@pytest.mark.parametrize("match", MATCHES)
def test_a_script_that_matches_a_replaced_op_gets_a_warning(match):
    column = match.index('"linalg.add"') + 3
    message = f"{column} this script still matches linalg.add, which became linalg.elementwise"
    assert warnings(_ADD + script(match), target=24, retarget=True) == [f"6:{message}"]
    assert warnings(script(match) + _ADD, target=23, emit="category", sources="named") == [f"2:{message}"]
    assert not warnings(_ADD + script(match), target=23, retarget=True)


def test_a_script_that_matches_a_renamed_pack_gets_a_warning():
    text = PACKS["tensor.pack, padded"].text + script(MATCHES[2].replace("linalg.add", "tensor.pack"))
    assert warnings(text + "// CHECK: tensor.pack\n", target=21, retarget=True) == [
        "6:41 this script still matches tensor.pack, which became linalg.pack",
        "9:11 this check still names tensor.pack, which became linalg.pack",
    ]


@pytest.mark.parametrize(
    "text",
    [
        _ADD + "// -----\n" + script(MATCHES[0]),
        _ADD + script('transform.print // "linalg.add"'),
        script("transform.print") + _ADD.replace(" ins(", ' {origin = "linalg.add"} ins('),
        SPELLINGS["alias of a kind"].text + script(MATCHES[2].replace("add", "elementwise")),
    ],
)
def test_other_mentions_get_none(text):
    assert not warnings(text, target=24, retarget=True)


@pytest.mark.parametrize("text", [_ADD + script(MATCHES[0]), PACKS["tensor.pack, spare tiles"].text])
def test_a_warning_can_be_an_error(text):
    with pytest.raises(SpecializeError, match=r"still matches|does not fit"):
        specialize(text, target=24, retarget=True, warnings_as_errors=True)


@pytest.mark.parametrize(
    ("op", "problem"),
    [
        (generic("arith.extf %p : f4E2M1FN to f32", "tiny"), "lacks the type f4E2M1FN"),
        (generic("math.exp %p : f32", attribute=', mine = #arith.fastmath<"nnan">'), "in quotes"),
    ],
)
def test_what_a_new_op_takes_over_gets_a_warning_too(op, problem):
    report = specialize(program(op), target=19).report
    assert report.ops[0].result
    assert [problem in each.message for each in report.warnings] == [True]
