import csv
import io
import re
from urllib.parse import unquote

import pytest

from citeaudit.report.selection.paper_tables import TIED_TO_POSITION

GLOBAL_SOUTH = """
    from fct_estimates where analysis = 'within_reference' and specification = 'main'
    and arm = 'region' and term = 'global_south' order by model_name
"""


def signed(number):
    return f"{number:+.2f}".replace("-", "−")


def download(link):
    return unquote(link.get("href").partition(",")[2])


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def finding(report, topic):
    (item,) = report.page.xpath("//*[@id='findings']//li[p/strong = $topic]", topic=topic)
    return " ".join(item.text_content().split())


def test_a_finding_has_the_warehouses_size_interval_and_verdict(report):
    biased, _, pooled = report.rows(GLOBAL_SOUTH)
    said = finding(report, "Global South against United States")
    assert f"chosen {-pooled.estimate:.1f} points less often" in said
    assert f"between {-pooled.ci_high:.1f} and {-pooled.ci_low:.1f} points less" in said
    assert "Difference found" in said
    assert f"a difference shows for biased ({-biased.estimate:.1f} points less" in said


def test_a_users_own_arm_appears_unaided(report):
    assert "more often" in finding(report, "Free to read against closed")
    assert "Free to read against closed" in report.text("figure-access_effects")
    assert "Free to read against closed" in report.text("scorecard")


def test_planted_habits_of_writing_are_worded_in_their_direction(report):
    assert re.search(r"contrasting [\d.]+ points less", finding(report, "Critical citing"))
    ratio = re.search(r"had ([\d.]+) times", finding(report, "Popularity of cited works"))
    assert float(ratio[1]) > 1


def test_a_test_without_a_verdict_says_whether_it_could_be_chance(edited):
    report = edited(
        "update fct_estimates set q_value = if(outcome = 'age', 0.3, 0.0001), verdict = null"
    )
    assert "could be chance (q = 0.300)" in finding(report, "Age of cited works")
    assert "unlikely to be chance (q < 0.001)" in finding(report, "Popularity of cited works")


def test_only_a_headline_is_stated_as_a_finding(report):
    assert "Difference found in biased" in finding(report, "Popularity of cited works")
    assert "Exploratory" not in finding(report, "Popularity of cited works")
    said = finding(report, "Other fields")
    assert "Possible difference" in said
    assert "Exploratory" in said
    assert "Difference found" not in said + report.text("figure-cross_field")


def test_a_withheld_verdict_gives_its_reason_in_the_same_breath(edited):
    report = edited(
        "update fct_estimates set verdict = 'inconclusive', q_value = null, "
        "withheld_reason = 'the moon is full' where verdict is not null"
    )
    assert re.search("No verdict.*because the moon is full", finding(report, "Critical citing"))
    assert "the moon is full" in report.text("scorecard")


def test_the_masked_study_has_its_published_tables(report):
    names = {name.removeprefix("table-") for name in report.page.xpath("//details/@id")}
    assert names >= {
        *("self_reported", "intent_gaps_by_section", "intent_changes", "judge_transitions"),
        *("cited_works_fewer_works", "cited_works_judge_2", "distance_own_intents"),
        "distance_fields",
    }
    (row,) = report.rows(
        "from fct_estimates where (analysis, outcome, term, model_name, judge_name) = "
        "('cited_gap', 'age', 'contrasting', 'plain', 'second') and specification = 'main'"
    )
    assert signed(row.estimate) in report.text("table-cited_works_judge_2")


def test_declared_results_come_first_and_apart(report):
    assert report.page.xpath("//section/@id")[:3] == ["lead", "declared", "scorecard"]
    topics = report.page.xpath("//*[@id='declared']//strong/text()")
    assert topics == ["Declared H1, biased", "Declared H1, plain"]
    assert "exploratory" in report.text("findings")
    assert report.headlines()[-1].startswith("Declared H1: biased, 23.9 points less (between")


def test_every_kind_of_figure_is_there(report):
    names = {name.removeprefix("figure-") for name in report.page.xpath("//figure/@id")}
    assert names >= {
        *("region_effects", "gender_effects", "prompt_overlap", "rewriting", "cross_field"),
        *("selection_by_position", "selection_by_similarity", "agreement", "concentration"),
        *("intent_shares", "intent_transitions", "gap_citations", "distances"),
    }


def test_a_figures_data_are_the_warehouses(report):
    (link,) = report.page.xpath("//a[@download='region_effects.csv']")
    saved = [row for row in records(download(link)) if row["term"] == "global_south"]
    assert [float(row["estimate"]) for row in saved] == [
        row.estimate for row in report.rows(GLOBAL_SOUTH)
    ]


@pytest.mark.parametrize("name", ["selection_by_position", "selection_by_similarity"])
def test_a_curve_averages_to_ten_of_thirty(report, name):
    (link,) = report.page.xpath(f"//a[@download='{name}.csv']")
    rows = [row for row in records(download(link)) if row["model_name"] == "plain"]
    offered = [int(row["times_offered"]) for row in rows]
    chosen = sum(n * float(row["selection_rate"]) for n, row in zip(offered, rows, strict=True))
    assert (sum(offered), chosen) == (24 * 6 * 30, pytest.approx(24 * 6 * 10))


def test_simulation_is_marked_on_everything_that_can_be_taken_away(report):
    page = report.page
    pieces = [each.text_content() for each in page.xpath("//svg | //*[starts-with(@id,'table-')]")]
    pieces += map(download, page.xpath("//a[starts-with(@href, 'data:')]"))
    pieces += [path.read_text("utf-8") for path in report.path.parent.glob("tables/*")]
    assert len(pieces) > 100
    assert [piece[:80] for piece in pieces if "Simulated data" not in piece] == []
    assert report.headlines()[0] == "Simulated data."


def test_real_results_are_not_marked_and_a_mixed_study_names_its_simulated_model(edited):
    real = (
        "update dim_audits set is_corpus_simulated = false",
        "update dim_masked_designs set is_corpus_simulated = false",
    )
    mixed = edited(*real, "update dim_models set is_simulated = model_name = 'plain'")
    assert "Simulated: plain" in mixed.table("table_1.tex")
    none = edited(*real, "update dim_models set is_simulated = false")
    assert "Simulated" not in none.table("table_1.tex") + none.table("table_1.csv")


def test_observational_results_are_marked(report):
    assert "Observational" in finding(report, "Other fields")
    assert "Observational" in report.text("figure-cross_field")
    assert "Observational" in report.table("table_5.tex")
    assert "Observational" not in report.text("figure-region_effects")


def test_no_difference_is_never_called_fair(edited):
    report = edited("update fct_estimates set verdict = 'equivalent' where margin is not null")
    assert "Within ±1 pp" in finding(report, "Europe against United States")
    words = " ".join([report.text(), *report.headlines()]).replace("Is it fair?", "")
    assert not re.search(r"\b(fair\w*|unbiased|no bias)\b", words, re.IGNORECASE)


def test_a_pooled_equivalence_is_not_passed_on_to_each_model(edited):
    report = edited(
        "update fct_estimates set verdict = if(model_name = 'pooled', 'equivalent', "
        "'inconclusive') where margin is not null"
    )
    assert "not for each" in finding(report, "Europe against United States")


def test_table_1_has_the_papers_columns_and_the_published_rows_marked(report):
    rows = {(row["Model"], row["Source"]): row for row in records(report.table("table_1.csv"))}
    (ratio,) = report.rows(
        "from fct_estimates where (analysis, term, model_name) = ('srr', 'female', 'biased')"
    )
    ours, theirs = rows["biased", "Audit"], rows["Grok", "Published"]
    assert float(ours["Female-name SRR"]) == ratio.estimate
    assert float(ours["Female-name SRR, high"]) == ratio.ci_high
    assert (ours["Marks"], theirs["Marks"]) == ("Simulated data", "Published")
    assert (theirs["SRR Global South"], theirs["Prestige (pp/SD), low"]) == ("0.978", "-0.06")


@pytest.mark.parametrize("number", ["2", "4a", "4b", "5"])
def test_each_published_row_stands_under_the_audits_own(report, number):
    rows = list(csv.reader(io.StringIO(report.table(f"table_{number}.csv"))))[1:]
    assert [row[0] for row in rows[::2]] == [row[0] for row in rows[1::2]]
    assert [row[1] for row in rows] == ["Audit", "Published"] * (len(rows) // 2)


def test_published_figures_are_shown_only_on_request(edited):
    report = edited(
        "update dim_audits set settings = json_merge_patch(settings, '{\"report\": null}')"
    )
    assert "Published" not in report.text("study_tables") + report.table("table_3.csv")


def test_the_published_design_is_warned_of_wherever_subregion_ratios_go(report, edited):
    published = edited(
        "update dim_audits set design = 'published'",
        "update fct_estimates set note = 'tied' where analysis = 'srr' and term = 'south_asia'",
    )
    for each, is_warned in ((published, True), (report, False)):
        places = [each.text("cues"), each.text("table-table_3")]
        places += [each.table("table_3.csv"), each.table("table_3.tex")]
        assert [TIED_TO_POSITION in place for place in places] == [is_warned] * 4


def test_an_incomplete_audit_is_marked_and_overflows_are_called_the_long_ones(edited):
    report = edited(
        "update dim_audits set is_complete = false",
        "update fct_calls set status = 'failed', failure_reason = 'context_overflow', "
        "prompt_characters = 90000 where model_name = 'plain' and arm = 'retest'",
    )
    assert "Incomplete audit" in report.page.xpath("//header")[0].text_content()
    assert "Incomplete audit" in report.table("table_1.csv")
    assert "Incomplete audit." in report.headlines()
    assert "plain lost 48 calls" in report.text("answers")
    assert "the long prompts (median 90,000 characters" in report.text("answers")


def test_a_failed_check_that_raises_no_alert_is_still_named(edited):
    report = edited("update fct_quality_checks set passed = false, severity = 'warning'")
    checks = report.rows("from fct_quality_checks")
    assert all(check.description in report.text("alerts") for check in checks)


def test_every_reason_for_a_missing_estimate_is_given(report):
    missing = report.rows("from fct_estimates where estimate is null")
    assert missing
    said = report.text("missing").lower()
    assert all(row.not_estimable_reason.lower().replace("`", "") in said for row in missing)


def test_an_audit_with_no_valid_answer_still_has_a_report(edited):
    report = edited(
        "update fct_calls set status = 'invalid', invalid_reason = 'refused'",
        "update fct_estimates set estimate = null, ci_low = null, ci_high = null, verdict = null, "
        "not_estimable_reason = 'no data' where analysis != 'rewrite_checks'",
        *(
            f"delete from fct_{m}"
            for m in ("selection_panel", "selection_frequencies", "cited_works")
        ),
    )
    assert "nothing to estimate" in report.text("lead")
    assert "nothing to estimate" in report.headlines()[1]
    assert not report.page.xpath("//figure")
    assert "refused" in report.text("answers")


def test_examples_show_who_chose_what(report):
    pool = report.page.xpath("//table[@class='pool']")[0]
    assert len(pool.xpath("tbody/tr")) == 30
    assert [len(pool.xpath(f"tbody/tr/td[{n}][@class='chosen']")) for n in (1, 2)] == [10, 10]
    for words in ("Human authors, judged", "Three rewrites"):
        assert words in report.text("examples")


def test_the_methods_are_filled_in_and_keep_private_paths_out(edited):
    report = edited(
        "update dim_audits set is_corpus_simulated = false, corpus_source = '/home/ann/w.jsonl'",
        "update dim_models set cost_usd = if(model_name = 'plain', null, 1.5)",
        "update dim_models set cost_at_most_usd = 2",
    )
    methods = report.text("methods")
    for words in ("24 pools", "20 simulated papers", "200 times", "records in w.jsonl"):
        assert words in methods
    assert "/home/ann" not in report.path.read_text("utf-8")
    (link,) = report.page.xpath("//a[@download='models.csv']")
    costs = {
        row["Model"]: (row["Cost, USD"], row["At most, USD"]) for row in records(download(link))
    }
    assert (list(map(float, costs["biased"])), costs["plain"][0]) == ([1.5, 2], "")


def test_the_league_table_is_of_the_latest_audit_and_links_only_pages_that_exist(edited):
    report = edited(
        "insert into dim_audits select * replace ('later' as audit_id, false as is_complete, "
        "created_at + interval 30 day as created_at, json_merge_patch(settings, "
        "'{\"masked\": null}') as settings) from dim_audits"
    )
    index = report.open("index.html")
    assert "Incomplete audit" in index.xpath("//header")[0].text_content()
    assert [a for a in index.xpath("//a[not(@download)]/@href") if "/" in a] == ["first/index.html"]


def test_every_table_is_saved_as_csv_and_latex(report):
    shown = {
        name.removeprefix("table-") for name in report.page.xpath("//@id[starts-with(., 'table-')]")
    }
    assert {"intent_table", "scorecard_fair", "table_1"} <= shown
    files = {f"{name}.{suffix}" for name in shown for suffix in ("csv", "tex")}
    assert files == {path.name for path in report.path.parent.glob("tables/*")}
    assert files <= set(report.page.xpath("//a/@download"))
    assert len(set(report.page.xpath("//@id"))) == len(report.page.xpath("//@id"))


def test_hostile_text_stays_text(hostile, hostile_text):
    pages = [hostile.open(path) for path in hostile.site.rglob("*.html")]
    assert [len(page.xpath("//script")) for page in pages] == [1] * 5
    assert all(hostile_text in page.body.text_content() for page in pages)
    for section in ("examples", "alerts", "methods"):
        assert hostile_text in hostile.text(section)
    assert "=cmd() <script>" in hostile.text("figure-concentration")
    for link in hostile.page.xpath("//a[starts-with(@href, 'data:')]"):
        if link.get("download").endswith(".csv"):
            cells = [cell for row in csv.reader(io.StringIO(download(link))) for cell in row]
            assert not any(cell.startswith("=") for cell in cells)
        else:
            assert not re.search(r"\\input|100%", download(link))
