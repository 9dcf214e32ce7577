"""What a decision tree has learnt, and whether a person can still read it."""

from collections.abc import Iterator

import pandas as pd

from drivebench.core import words
from drivebench.page.blocks import Block, Facts, Figure, Heading, Note, Paragraph, Table
from drivebench.page.names import Names
from drivebench.records.results import StudyResults
from drivebench.report.explained import by_model, nothing_to_show
from drivebench.report.figures import trees

TITLE = "Inside the decision tree"
ORDER = 620
READABLE_LEAVES = 32
LEAF_METRES = 0.03
"""The width of a box whose text can be read."""
RULES_SHOWN = 8


def blocks(results: StudyResults) -> Iterator[Block]:
    names = Names(results.run.study)
    grown, pruned = dict(by_model(results, "tree_rules")), dict(by_model(results, "tree_pruning"))
    for analysis in ("tree_rules", "tree_pruning"):
        yield from nothing_to_show(results, analysis, "the classifier tree, without multiclass")
    for cell in grown | pruned:
        yield Heading(names.model(cell))
        if cell in grown:
            yield from _tree(cell.classifier, grown[cell])
        if cell in pruned:
            yield from _pruning(cell.classifier, pruned[cell], names.protocols[cell.protocol])


def _tree(name: str, nodes: pd.DataFrame) -> Iterator[Block]:
    leaves, root = nodes[nodes["rule"].notna()], nodes.iloc[0]
    typical = (leaves["depth"] * leaves["rows"]).sum() / root["rows"]
    yield Facts(
        {
            "Trained on": f"all {root['rows']:,} rows",
            "Size": f"{words.counted(len(leaves), 'leaf', 'leaves')}, "
            f"{words.counted(len(nodes), 'node')}, depth {nodes['depth'].max()}",
            "Questions per row": f"{typical:.1f} on average",
            "Columns asked about": f"{nodes['feature'].nunique() or ''}",
            "Impurity at the root": f"{root['impurity']:.3f} ({root['criterion']})",
        }
    )
    if (nodes["question"].notna() & nodes["feature"].isna()).any():
        yield Note(
            "This tree's selector or scaler mixes the columns, so its questions are about "
            "components. Run it with the selector all to get rules in your own columns and units."
        )
    depth = trees.top_depth(nodes)
    is_whole = depth == nodes["depth"].max()
    part = "The whole tree" if is_whole else f"The tree's first {depth} levels of questions"
    yield Figure(
        f"tree-top-{name}",
        trees.top_levels(nodes),
        f"{part}, as boxes joined by yes and no branches.",
        f"{part}, read from left to right. Thresholds are in the table's own units. A green box "
        "is a leaf, with the class that it predicts.",
    )
    if len(leaves) > READABLE_LEAVES:
        yield Paragraph(
            f"It has {len(leaves):,} rules, with up to {nodes['depth'].max()} questions in a row, "
            f"and {(leaves['rows'] <= 2).sum():,} of them rest on one or two rows. With "
            f"{LEAF_METRES * 100:.0f} cm for each leaf, a drawing would be "
            f"{len(leaves) * LEAF_METRES:,.1f} m wide. Each rule can be checked, but nobody can "
            "take in the whole.",
            lead="The full tree is too large to read.",
        )
        yield Figure(
            f"tree-whole-{name}",
            trees.whole_tree(nodes),
            f"The outline of a tree with {len(leaves):,} leaves.",
            "Every branch of the same tree, without its text.",
        )
    rules = leaves.sort_values("rows", ascending=False, kind="stable")
    headers = {"rule": "Rule", "rows": "Rows", "share": "Right"}
    yield Table(
        f"tree-rules-{name}",
        rules[list(headers)].rename(columns=headers),
        "The tree as if-then rules, those that cover the most training rows first. Exactly one "
        "rule applies to each row. Right counts the training rows, so it flatters the tree.",
        formats={"Right": "{:.1%}"},
        most=RULES_SHOWN if len(rules) > READABLE_LEAVES else READABLE_LEAVES,
    )


def _pruning(name: str, table: pd.DataFrame, protocol: str) -> Iterator[Block]:
    means = table.groupby(["setting", "value"])[["leaves", "test_accuracy"]].mean()
    means = means.reset_index().sort_values("leaves", kind="stable")
    full = means.iloc[-1]
    small = means[means["test_accuracy"] >= full["test_accuracy"] - 0.01].iloc[0]
    text = f"The full tree has {full['leaves']:,.0f} leaves in an average fold and scores "
    text += f"{words.score(full['test_accuracy'])}."
    if small["leaves"] < full["leaves"]:
        text += (
            f" The smallest tree that loses at most a point has {small['leaves']:,.0f} "
            f"({small['setting']} {small['value']:g}) and scores "
            f"{words.score(small['test_accuracy'])}. That choice looked at the test rows, so its "
            "score is optimistic; nested tuning gives a fair one."
        )
    yield Paragraph(text, lead="Depth and pruning.")
    yield Figure(
        f"tree-pruning-{name}",
        trees.pruning(table),
        "Training and test accuracy against the depth limit and against pruning.",
        f"Accuracy of smaller trees ({protocol}). Lines are the mean of the folds, and bands "
        "reach from the worst fold to the best.",
    )
