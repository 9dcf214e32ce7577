"""What a decision tree has learnt, and whether a person can still read it."""

from collections.abc import Iterator

import pandas as pd

from drivebench.analyses.tree_rules import figure as trees
from drivebench.core import words
from drivebench.records.results import StudyResults
from drivebench.report.parts.analysed import absences, by_model
from drivebench.report.parts.blocks import Block, Facts, Figure, Heading, Note, Paragraph, Table
from drivebench.report.parts.columns import Shown
from drivebench.scoring.names import Names

TITLE = "Inside the decision tree"
ORDER = 620
READABLE_LEAVES = 32
LEAF_METRES = 0.03
"""The width of a box whose text can be read."""
RULES_SHOWN = 8


def blocks(results: StudyResults) -> Iterator[Block]:
    yield from absences(results, "tree_rules", "the classifier tree, without multiclass")
    for cell, nodes in by_model(results, "tree_rules"):
        yield Heading(Names(results.run.study).model(cell))
        yield from _tree(cell.classifier, nodes)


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
        f"{part}, read from the top. Thresholds are in the table's own units. A green box "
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
    yield Table(
        f"tree-rules-{name}",
        {"Rule": rules["rule"], "Rows": rules["rows"], "Right": Shown(rules["share"], "{:.1%}")},
        "The tree as if-then rules, those that cover the most training rows first. Exactly one "
        "rule applies to each row. Right counts the training rows, so it flatters the tree.",
        most=RULES_SHOWN if len(rules) > READABLE_LEAVES else READABLE_LEAVES,
    )
