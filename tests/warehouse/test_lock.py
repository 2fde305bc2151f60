import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.lock import exclusive


@pytest.mark.parametrize("name", ["Who gets cited?", "2026\\12"])
def test_a_folder_in_which_no_build_could_be_written_is_refused_before_any_work(tmp_path, name):
    (study := tmp_path / name / "study").mkdir(parents=True)
    (link := tmp_path / "link").symlink_to(study)
    with pytest.raises(BadInputError, match="Rename that folder") as refusal:
        exclusive(Outputs(link)).__enter__()
    assert f"'{name}'" in str(refusal.value)
    assert not list(study.iterdir())
