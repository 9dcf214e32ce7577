"""The package's layers are as the docs say, and the lowest stays light."""

import ast
import re
import sys
import tomllib

from support import ROOT, call

KINDS = {"on_signals", "false_alarms", "referenced", "threshold"}
TELLING = r"^'signals'.* in .*need|\.needs ==|classifier\.base [=!]="


def test_the_docs_list_the_layers_of_the_import_contract():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8").partition("| Layer |")[2]
    rows = re.findall(r"^\| (`.*?`) \|", table.partition("\n\n")[0], re.MULTILINE)
    assert [re.findall(r"\w+", row) for row in rows] == [re.findall(r"\w+", x) for x in layers]


def test_reading_the_snakefile_loads_no_numerical_library():
    code = "import sys, drivebench.workflow.session; print(*sys.modules)"
    assert {"numpy", "pandas", "mlflow"}.isdisjoint(
        call([sys.executable, "-c", code], ROOT).split()
    )


def asks_for_a_kind(test):
    """Whether a condition reads what sets one kind of model apart."""
    for node in ast.walk(test):
        if isinstance(node, ast.Attribute) and node.attr in KINDS:
            if not ast.unparse(node.value).endswith("config"):  # the user's wish, and no model
                return True
        elif isinstance(node, ast.Compare) and re.search(TELLING, ast.unparse(node)):
            return True
    return False


def test_only_the_folder_of_models_asks_which_kind_of_model_it_has():
    package = ROOT / "workflow" / "src" / "drivebench"
    stored = {package / "core" / "recipe.py", package / "shipping" / "card.py"}  # older formats
    asking = {
        file.relative_to(package).as_posix()
        for file in set(package.rglob("*.py")) - stored
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.If | ast.IfExp | ast.Compare)
        and asks_for_a_kind(getattr(node, "test", node))
    }
    assert "models/needs.py" in asking
    assert [file for file in asking if not file.startswith("models/")] == []
