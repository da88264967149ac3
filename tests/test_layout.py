"""Imports run one way."""

import ast
from pathlib import Path

import pytest

import spacy_rknn

PACKAGE = Path(spacy_rknn.__file__).parent
# A module may import from its own part and from those on later lines.
ORDER = [
    ["__init__", "__main__"],
    ["cli"],
    ["batch", "training", "factories"],
    ["export", "visualize"],
    ["formats", "resolve"],
    ["pipeline"],
    ["models", "scoring"],
    ["nn", "annotations"],
    ["files"],
    ["errors"],
]
LEVEL = {part: level for level, parts in enumerate(ORDER) for part in parts}
MODULES = [path.relative_to(PACKAGE).with_suffix("") for path in sorted(PACKAGE.rglob("*.py"))]


def imports(module):
    """The dotted names that a module imports, as tuples."""
    for node in ast.walk(ast.parse((PACKAGE / module).with_suffix(".py").read_text("utf8"))):
        if isinstance(node, ast.Import):
            yield from (tuple(alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = (PACKAGE.name, *module.parts)[: -node.level] if node.level else ()
            middle = node.module.split(".") if node.module else ()
            yield from ((*base, *middle, alias.name) for alias in node.names)


def test_no_module_imports_from_above_or_beside_it():
    wrong = [
        f"{module} imports {'.'.join(name)}"
        for module in MODULES
        for name in imports(module)
        if name[0] == PACKAGE.name
        and name[1] != module.parts[0]
        and LEVEL[name[1]] <= LEVEL[module.parts[0]]
    ]
    assert wrong == []


@pytest.mark.parametrize("library", ["spacy", "thinc"])
def test_the_networks_know_only_tensors(library):
    networks = [module for module in MODULES if module.parts[0] == "nn"]
    assert networks and not [m for m in networks if library in {name[0] for name in imports(m)}]
