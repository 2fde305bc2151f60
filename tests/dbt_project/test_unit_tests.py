from citeaudit.dbt_project.runner import PROJECT, Dbt
from citeaudit.experiments.kinds import SQL_FOLDERS
from citeaudit.pipeline.publish.building import Build
from tests.harness import collect, write_study

STUDY = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["retest"]
[[models]]
name = "m"
provider = "simulated"
"""


def test_every_dbt_unit_test_passes(tmp_path):
    # dbt takes the column types of a unit test from the built tables.
    build = Build(collect(write_study(tmp_path, STUDY)).audit, tmp_path)
    build.load()
    build.build_panels()
    results = Dbt(build.path, tmp_path, SQL_FOLDERS).run("test", "--select", "test_type:unit")
    ran = [each for each in results if each.node.resource_type == "unit_test"]
    written = sum(path.read_text().count("\n    given:") for path in PROJECT.rglob("*.yml"))
    assert len(ran) == written >= 4
