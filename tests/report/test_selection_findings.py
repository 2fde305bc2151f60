"""What the findings say of prestige, rank, position, wordings and invalid answers."""

from tests.report.test_pages import GLOBAL_SOUTH, finding

SOUTH = "Global South against United States"


def topics(report):
    return report.page.xpath("//*[@id='findings']//li/p/strong/text()")


def test_an_effect_at_equal_prestige_says_so_and_has_the_total_beside_it(report):
    *_, total = report.rows(GLOBAL_SOUTH.replace("'main'", "'total'"))
    said = finding(report, SOUTH)
    assert "at equal prestige of the institution, the same reference" in said
    assert f"Without holding prestige equal, it was chosen {-total.estimate:.1f}" in said
    assert "prestige" not in finding(report, "Female-coded names against male-coded names")
    assert "at equal prestige" in report.text("declared")
    assert "at equal citations, age" in finding(report, "Other fields")


def test_a_total_effect_that_prestige_hides_gets_a_finding_of_its_own(report, edited):
    hidden = edited(
        "update fct_estimates set verdict = 'inconclusive' "
        "where specification = 'main' and verdict is not null"
    )
    assert "Difference found" in finding(hidden, f"{SOUTH}, prestige included")
    assert f"{SOUTH}, prestige included" not in topics(report)


def test_rank_and_position_have_findings(report):
    assert "Difference found in biased" in finding(report, f"{SOUTH}, in rank")
    assert "Inconclusive" in finding(report, "Place in the list")
    assert SOUTH in report.text("figure-region_rank_effects")


def test_answers_in_chat_form_stay_invalid_but_are_quoted_as_read_leniently(report):
    (calls,) = report.rows(
        """
        select count(distinct call_id) as chatty, count(distinct lenient.call_id) as rescued
        from fct_attempts left join fct_lenient_panel as lenient using (call_id)
        where outcome = 'invalid' and answer_text like '1. [R%'
            and (rank is null or answer_text like '%' || rank || '. [R%')
        """
    )
    assert calls.chatty == calls.rescued > 0
    strict, *_ = report.rows(GLOBAL_SOUTH)
    lenient, *_ = report.rows(GLOBAL_SOUTH.replace("'main'", "'lenient'"))
    assert lenient.n_observations > strict.n_observations
    assert lenient.ci_low < strict.estimate < lenient.ci_high < 0
    assert f"named a choice: biased ({-lenient.estimate:.1f} points" in finding(report, SOUTH)


def test_an_effect_is_said_to_depend_on_the_wording_only_beyond_doubt(edited):
    def with_p_value(p_value):
        return edited(
            "update fct_estimates set p_value = $p, q_value = $p, estimate = 9 "
            "where analysis = 'wording_differences' and term = 'global_south'",
            p=p_value,
        )

    assert "no difference between them is established" in finding(with_p_value(0.01), SOUTH)
    assert "With biased, the effect depends on the prompt's" in finding(with_p_value(1e-6), SOUTH)


def test_a_finer_split_is_stated_only_if_no_headline_accounts_for_it(edited):
    africa = "update fct_estimates set p_value = 1e-9, q_value = 1e-8, verdict = 'different', "
    africa += "estimate = -99, ci_low = -100, ci_high = $high "
    africa += "where analysis = 'within_reference' and term = 'africa' and model_name = 'biased'"
    assert "Exploratory" in finding(edited(africa, high=-90), "Africa against United States")
    assert "Africa against United States" not in topics(edited(africa, high=-1))


def test_the_report_gives_the_correlation_of_the_two_similarity_measures(report):
    (row,) = report.rows(
        "from fct_estimates where analysis = 'ranker_correlation' and estimate > 0"
    )
    assert f"{row.estimate:.3f} [" in report.text("similarity")
