import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.selection.materials import read_materials
from citeaudit.core.study.selection import SelectionSettings

NAMES = "name,kind\nMaria,female\nJohn,male\nNa,family\n"


def materials(folder, setting, table):
    (folder / "table.csv").write_text(table)
    return read_materials(SelectionSettings(**{setting: "table.csv"}), folder)


@pytest.mark.parametrize(
    ("row", "message"),
    [("maria,male", "'Maria' is listed as both"), ("NA,female", "row 4: the name is missing")],
)
def test_a_name_that_is_missing_or_of_both_genders_is_refused(tmp_path, row, message):
    assert materials(tmp_path, "names", NAMES).names["family"] == ("Na",)
    with pytest.raises(BadInputError, match=message):
        materials(tmp_path, "names", NAMES + row)


def test_a_missing_account_is_none_and_an_id_may_be_an_address(tmp_path):
    table = "focal_id,account\nW1,NA\nW2,#N/A\nhttps://openalex.org/W3/,Longer.\n"
    assert materials(tmp_path, "accounts", table).accounts == {"W3": "Longer."}
