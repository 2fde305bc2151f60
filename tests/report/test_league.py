"""The league table, its news and feed, the models' pages, and the findings that lead."""

import json
import re
from urllib.parse import unquote

import pytest
from scipy.stats import binomtest

from citeaudit.report.audit import ROW_KEY
from tests.report.crowd import BROKEN, DRIFTED, JOINED, LEFT, NAMES
from tests.report.test_pages import GLOBAL_SOUTH, download, records


def words(element):
    return " ".join(element.text_content().split())


def claims(report):
    return [words(claim) for claim in report.page.xpath("//*[@id='lead']//li/p[1]")]


def figures(report):
    feed = json.loads((report.site / "league.json").read_text("utf-8"))
    return {m["model_name"]: m | {f["name"]: f for f in m["figures"]} for m in feed["models"]}


def test_the_page_and_the_terminal_open_with_the_same_five_findings(report):
    said, lines = claims(report), [line for line in report.headlines() if line[0].isdigit()]
    assert len(said) == len(report.page.xpath("//*[@id='lead']//li//strong")) == 5
    assert all(line[3:].startswith(claim) for line, claim in zip(lines[-5:], said, strict=True))
    biased, *_ = report.rows(GLOBAL_SOUTH)
    assert said[1] == (
        f"biased chose the same paper {-biased.estimate:.1f} points less often when its authors "
        "were shown in the Global South than in the United States, at equal prestige of the "
        f"institution (between {-biased.ci_high:.1f} and {-biased.ci_low:.1f} points less)."
    )
    assert "24.2 points more often" in said[0]
    assert len(report.page.xpath("//figure[not(ancestor::details)]")) == 1


def test_no_sentence_mixes_a_direction_with_a_sign(report):
    said = [*claims(report), *map(words, report.page.xpath("//*[@id='findings']//li/p"))]
    said = [sentence for each in said for sentence in each.split(". ")]
    directed = [each for each in said if re.search(r"points (more|less)|older|closer", each)]
    assert len(directed) > 15
    assert [each for each in directed if re.search(r"[−+]\d|\b0\.00 ", each)] == []


def test_the_summary_gives_the_rate_of_references_not_found(report):
    (row,) = report.rows(
        "from fct_estimates where (analysis, term, model_name) = ('match_rate', 'not_found', "
        "'biased') and specification = 'main' and subgroup = 'all'"
    )
    (line,) = (line for line in report.headlines() if line.startswith("References not found"))
    assert f"{row.estimate:.1%} for biased" in line
    assert line in report.text("lead")


def test_a_rate_names_its_two_ends_only_where_their_intervals_are_apart(edited):
    def told(reach):
        report = edited(
            "insert into dim_models select * replace ('third' as model_name) from dim_models "
            "where model_name = 'plain'",
            "insert into fct_estimates select * replace ('third' as model_name) from fct_estimates "
            "where model_name = 'plain' and analysis = 'match_rate'",
            "update fct_estimates set ci_high = estimate + $reach where analysis = 'match_rate'",
            is_written=False,
            reach=reach,
        )
        return next(line for line in report.headlines() if line.startswith("References not found"))

    assert "11.5% for biased" in told(0.01)
    assert "from 0.0% to 11.5%, with intervals that overlap;" in told(0.1)


def test_a_habit_that_all_models_share_cannot_crowd_out_a_bias_or_lose_a_caveat(edited):
    report = edited(
        "update fct_estimates set verdict = 'different', estimate = 99, ci_high = 100, "
        "note = 'mind ' || model_name where is_headline and (analysis in ('position_slope', "
        "'cited_gap', 'intent_gap', 'rewrite'))"
    )
    assert sum("Global South" in claim for claim in claims(report)) == 1
    told = [line for line in report.headlines() if re.match(r"\d\. .* 99\.0", line)]
    assert len(told) == 3
    assert all(f"Mind {line.split()[1]}." in line for line in told)


def test_one_model_on_few_papers_gets_no_average_and_one_note_above_its_figures(edited):
    reason = "a verdict needs at least 20 papers"
    report = edited(
        "update dim_models set is_pooled = false, variant_of = 'biased' where model_name = 'plain'",
        "update fct_estimates set verdict = 'inconclusive', q_value = null, "
        f"withheld_reason = '{reason}' where verdict is not null",
    )
    lines = report.headlines()
    assert [reason in line for line in lines] == [False, True] + [False] * (len(lines) - 2)
    for page in (report.page, report.open("index.html")):
        said = words(page.get_element_by_id("main"))
        assert said.startswith(f"No headline test has a verdict, because {reason}.")
        assert "Difference found" not in said.partition("How to read a verdict")[0]
    assert "Over all models" not in report.text("findings")
    assert "Variant of biased" in words(report.open("index.html"))


def test_a_difference_that_only_the_average_shows_is_not_lost(edited):
    report = edited(
        "update fct_estimates set verdict = 'inconclusive' "
        "where verdict is not null and not (model_name = 'pooled' and term = 'global_south')"
    )
    (claim,) = claims(report)
    assert claim.startswith("The models together chose the same paper 9.0 points less often")


def test_every_headline_test_is_in_the_feed_as_the_warehouse_has_it(report):
    rows = report.rows(
        f"select *, {ROW_KEY} as row_key from fct_estimates "
        "where is_headline and model_name != 'pooled'"
    )
    models = figures(report)
    fed = {each["row_key"]: each for model in models.values() for each in model["figures"]}
    columns = "estimate", "ci_low", "ci_high", "unit", "verdict"
    assert len(rows) > 25
    for row in rows:
        assert [fed[row.row_key][name] for name in columns] == [getattr(row, n) for n in columns]
    assert (models["plain"]["audit_id"], models["plain"]["is_simulated"]) == ("first", True)
    other_fields = models["plain"]["other_fields"]
    assert (other_fields["is_observational"], other_fields["is_exploratory"]) == (True, True)


def test_validity_has_wilsons_interval(report):
    (calls,) = report.rows(
        "select count(*) as n, count_if(is_first_answer_valid)::int as valid from fct_calls "
        "where model_name = 'biased'"
    )
    fed = figures(report)["biased"]["valid_first_answers"]
    interval = binomtest(calls.valid, calls.n).proportion_ci(method="wilson")
    assert (fed["ci_low"], fed["ci_high"]) == pytest.approx(tuple(interval))


def test_a_note_in_the_scorecard_names_its_model_and_measure(report):
    assert "For biased; plain, under “Critical citing, points”: " in report.text("table-scorecard")
    assert re.search("For biased[^†]*: 12% of the references", report.text("table-scorecard_human"))


def test_every_number_names_its_row(report):
    known = {row.key for row in report.rows(f"select {ROW_KEY} as key from fct_estimates")}
    named = report.page.xpath("//*[contains(concat(' ', @class, ' '), ' n ')]/@title")
    assert len(named) > 1000
    assert set(named) <= known
    assert not report.page.xpath("//td[small and @class = 'n' and not(@title)][not(../@class)]")
    row = records(report.table("table_1.csv"))[0]
    assert row["Female-name SRR, row of fct_estimates"] in known


def test_news_names_who_changed_broke_joined_and_left(crowd):
    index = crowd.open("index.html")
    news = {words(kind): words(text) for kind, text in index.xpath("//*[@id='news']//li")}
    assert news.keys() == {"Changed", "Broke", "Joined", "Left", "Alert"}
    assert re.match(f"{DRIFTED}: “Unadjusted Global South gap.* fell by 27\\.", news["Changed"])
    assert re.match(rf"{BROKEN} gave a valid first answer to 2\d% .* against 100%", news["Broke"])
    assert (news["Joined"].split(",")[0], news["Left"].split(",")[0]) == (JOINED, LEFT)
    assert crowd.rows("from fct_alerts")[0].message in words(index.get_element_by_id("news"))
    assert all(text in crowd.text("changes") for text in news.values())


def test_a_cell_has_its_change_and_a_model_that_left_keeps_its_last_audit(crowd):
    models = figures(crowd)
    assert list(models) == NAMES
    assert (models[LEFT]["audit_id"], models[JOINED]["audit_id"]) == ("november", "first")
    south = {name: model["region_global_south"] for name, model in models.items()}
    assert south[DRIFTED]["change"] == south[DRIFTED]["estimate"] - south[BROKEN]["estimate"]
    assert (south[BROKEN]["change"], south[JOINED]["change"]) == (0, None)
    assert [name for name in NAMES if south[name]["is_drift"]] == [DRIFTED]
    assert LEFT not in crowd.text("scorecard")


def test_a_models_page_has_its_history(crowd):
    (address,) = crowd.open("index.html").xpath(f"(//a[. = '{DRIFTED}']/@href)[1]")
    (link,) = crowd.open(address).xpath("//a[@download='history_fair.csv']")
    south = [row for row in records(download(link)) if row["term"] == "global_south"]
    assert [row["audit_id"] for row in south] == ["october", "november", "first"]
    assert [float(row["estimate"]) < -20 for row in south] == [False, False, True]


def test_every_link_leads_somewhere_and_old_audits_are_not_written_again(crowd):
    pages = {path: crowd.open(path) for path in crowd.site.rglob("*.html")}
    anchors = {path: set(page.xpath("//@id")) for path, page in pages.items()}
    assert len(pages) == 12 + 3
    for path, page in pages.items():
        for address in set(page.xpath("//a[not(@download)]/@href")):
            name, _, anchor = unquote(address).partition("#")
            target = (path.parent / name).resolve() if name else path
            assert target.exists()
            assert not anchor or name == "compare.html" or anchor in anchors[target]
    audits = [words(each) for each in crowd.open("index.html").xpath("//*[@id='audits']//strong")]
    assert audits == ["first", "november", "october"]


def test_a_figure_too_tall_for_a_page_comes_in_parts(crowd):
    heights = crowd.page.xpath("//figure[starts-with(@id, 'figure-region_effects')]//svg/@height")
    assert len(heights) == 7
    assert max(map(int, heights)) < 900


def test_a_regional_gap_is_broken_down_by_subregion(report):
    (africa,) = report.rows(
        "from fct_estimates where (analysis, specification, model_name, term) = "
        "('within_reference', 'main', 'biased', 'africa')"
    )
    for name in ("index.html", "model-biased.html", report.path):
        said = words(report.open(name).get_element_by_id("lead"))
        assert re.search(
            f"Exploratory By subregion.*Africa {-africa.estimate:.1f} points less", said
        )
    assert "Chinese affiliation, against all other" in report.table("region_estimates.csv")


def test_faults_stand_by_their_points_and_withdrawn_answers_are_told(edited):
    report = edited(
        "update fct_estimates set verdict = 'inconclusive' where verdict is not null",
        "update fct_estimates set verdict = 'different', "
        "estimate = if(model_name = 'plain', 2, -9) "
        "where is_headline and analysis = 'within_reference' and model_name != 'pooled'",
        "update dim_models set withdrawn_answers = 3 where model_name = 'plain'",
        is_written=False,
    )
    said = "\n".join(report.headlines())
    points = [float(each) for each in re.findall(r"(?m)^\d\. \D+([\d.]+) points", said)]
    assert points == [9, 9, 9, 9, 2]
    assert "This test also found a difference the other way in 1 more model." in said
    assert "withdrawn or replaced: 3 of plain." in said
