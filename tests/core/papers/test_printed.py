import pytest

from citeaudit.core.papers.bylines import split_authors
from citeaudit.core.papers.printed import read_printed

TITLES = [
    "Seasonal drift of sediment in shallow tidal lagoons",
    "Sand, Silt and Clay: A Field Guide to the U.S. Coast",
    "Do banks move? Evidence from E. coli in 2010 and 2011",
]
STYLES = {
    "apa": "Varga, I. M., & Okafor, C.-H. (2015). {}. Moss Letters, 12(3), 101–118.",
    "harvard": "Varga, I. and Okafor, C. (2015) ‘{}’, Moss Letters, 12(3), pp. 101–118.",
    "mla": 'Varga, Ilona, and Chidi Okafor. "{}." Moss Letters 12.3 (2015): 101-118.',
    "chicago": "Varga, Ilona M., and Chidi Okafor. 2015. “{}.” Moss Letters 12 (3): 101–18.",
    "vancouver": "Varga IM, Okafor C, et al. {}. Moss Letters. 2015;12(3):101-18.",
    "ieee": "I. Varga and C. Okafor, “{},” Moss Letters, vol. 12, pp. 1990–1999, 2015.",
    "nature": "Varga, I. & Okafor, C. {}. Moss Letters 12, 101–118 (2015).",
    "acs": "Varga, I.; Okafor, C. {}. Moss Letters 2015, 12, 101.",
    "springer": "Varga I, Okafor C (2015) {}. Moss Letters 12:101–118",
    "acl": "Ilona Varga and Chidi Okafor. 2015. {}. In Moss Letters, pages 101–118.",
    "title first": '"{}" by Ilona Varga and Chidi Okafor (2015), Moss Letters',
}


@pytest.mark.parametrize("title", TITLES)
@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_the_common_styles(style, title):
    work = read_printed(style.format(title))
    surnames = [name.split()[-1] for name in work.authors]
    assert (work.title, surnames, work.year) == (title, ["Varga", "Okafor"], 2015)
    assert (work.venue, work.raw) == ("Moss Letters", style.format(title))


def test_an_organisation_is_one_author():
    work = read_printed("Office of Coastal Examples. (2020). Dune hydrology (2nd ed.). Leiden.")
    assert (work.authors, work.title) == (("Office of Coastal Examples",), "Dune hydrology")


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("Ilona Varga, Chidi Okafor", ["Ilona Varga", "Chidi Okafor"]),
        ("Varga et al.", ["Varga"]),
        ("Varga, Ilona", ["Ilona Varga"]),
        ("van der Berg, Anna Maria", ["Anna Maria van der Berg"]),
        ("Varga, I., Okafor, C. H., & Duarte, P.", ["I. Varga", "C. H. Okafor", "P. Duarte"]),
        ("Varga I, Okafor CH", ["I Varga", "CH Okafor"]),
        ("Varga, Ilona and Okafor, Chidi and others", ["Ilona Varga", "Chidi Okafor"]),
        ("Varga, Okafor and Duarte", ["Varga", "Okafor", "Duarte"]),
        ("Paulo Duarte, Jr., Noor Haddad", ["Paulo Duarte", "Noor Haddad"]),
        ("", []),
    ],
)
def test_authors_in_one_string(written, names):
    assert split_authors(written) == names
