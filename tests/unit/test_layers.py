"""Imports run one way through the layers."""

import ast
from pathlib import Path

import linalg_specialize

PACKAGE = Path(linalg_specialize.__file__).parent
# Each may import only those before it.
LAYERS = [
    *("_version", "records", "errors", "limits", "ir", "report", "catalog", "reals", "composites", "options"),
    *("analysis", "syntax", "printing", "terms", "ops", "proof", "execution", "kernels", "graph", "gate"),
    *("matchers", "planning", "rules", "passes", "reasons", "output", "outlining", "retarget", "driver"),
    *("linking", "inventory", "comparison", "stages", "document", "api", "public", "cli", "__main__", "__init__"),
]


def imports(path):
    """The full name of each module that a file imports, wherever in the file."""
    package = path.relative_to(PACKAGE.parent).parent.parts
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = list(package[: len(package) - node.level + 1]) if node.level else []
            yield from ([*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_no_layer_imports_a_later_one():
    files = sorted(PACKAGE.rglob("*.py"))
    assert set(map(layer_of, files)) == set(LAYERS)
    backward = [
        f"{path} imports {'.'.join(name)}"
        for path in files
        for name in imports(path)
        if name[0] == PACKAGE.name and LAYERS.index(name[1]) > LAYERS.index(layer_of(path))
    ]
    assert not backward


def test_only_the_command_line_knows_click_and_rich():
    users = {layer_of(path) for path in PACKAGE.rglob("*.py") for name in imports(path) if name[0] in ("click", "rich")}
    assert users == {"cli"}
