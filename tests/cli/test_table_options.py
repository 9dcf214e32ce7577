"""An option is one field of the config."""

from argparse import ArgumentParser
from typing import Annotated

import pytest

from drivebench.cli.table_options import add_options, add_table_options, settings_from, table_from
from drivebench.core.config.base import Flag
from drivebench.core.config.datasets import Reading, TableEntry
from drivebench.core.errors import InputError


def entry(*options):
    add_table_options(parser := ArgumentParser())
    return table_from(parser.parse_args(["t.csv", "--label=fault", *options]))


def test_only_what_the_user_gave_is_set():
    given = entry("--no-header", "--ignore=a,b", "--ignore=c", "--group=site, hall", "--group=run")
    assert given.model_dump(exclude_unset=True) == {
        "path": "t.csv",
        "label": "fault",
        "header": False,
        "ignore": ["a", "b", "c"],
        "group": ["site, hall", "run"],
    }


@pytest.mark.parametrize(("given", "group"), [(None, []), ("m", ["m"]), (["m", "r"], ["m", "r"])])
def test_a_group_is_a_name_or_a_list_and_is_saved_as_given(given, group):
    table = TableEntry(path="t.csv", label="fault", group=given)
    assert (table.group, table.model_dump()["group"]) == (group, given)


def test_a_new_field_brings_its_flag_its_help_and_its_check():
    class Wider(Reading):
        """More options."""

        skip_rows: Annotated[int, Flag("N")] = 0
        """Up to 100% of the rows."""

    add_options(parser := ArgumentParser(), Wider)
    assert "--skip-rows N Up to 100% of the rows." in " ".join(parser.format_help().split())
    assert settings_from(parser.parse_args(["--skip-rows=3"]), Wider).skip_rows == 3
    with pytest.raises(InputError, match="--skip-rows: Input should be a valid integer"):
        settings_from(parser.parse_args(["--skip-rows=x"]), Wider)


def test_an_entry_lists_the_files_that_it_reads():
    assert entry().files() == ["t.csv"]
    assert TableEntry(path="t.csv", label="y", blind={"path": "b.csv"}).files() == [
        "t.csv",
        "b.csv",
    ]
