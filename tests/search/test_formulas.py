import re

import pymupdf
import pytest
from evidence_pages import new_page, picture_of, read, write
from search_files import SENTENCE, result_of, typeset

from unabridged.convert.layout.formulas.latex import shows

FORMULAS = {
    "x = (-b plus.minus sqrt(b^2 - 4 a c)) / (2 a)": r"x = \frac{-b \pm \sqrt{b^{2} - 4ac}}{2a}",
    "sum_(i=1)^n x_i^2 <= 1": r"\sum_{i=1}^{n} x_{i}^{2} \leq 1",
    "integral_0^1 f(t) dif t = 2": r"\int_{0}^{1} f(t) \mathrm{d}t = 2",
    "A = mat(a, -b; c, d)": r"A = \begin{pmatrix} a & -b \\ c & d \end{pmatrix}",
    "g = cases(x^2 quad & x > 0, 0 & x <= 0)": r"g = \begin{cases} x^{2} & x > 0 \\ 0 & x \leq 0 \end{cases}",
    "hat(beta) = root(3, macron(y) + sigma^2)": r"\hat{\beta} = \sqrt[3]{\bar{y} + \sigma^{2}}",
    "lim_(n -> oo) (sin x_n) / x_n = 1": r"\lim_{n\to\infty} \frac{\sin x_{n}}{x_{n}} = 1",
    "y = e^(-x^2 / 2) + a_(i_j)": r"y = e^{-\frac{x^{2}}{2}} + a_{i_{j}}",
    "z = 1 / (1 + 1 / (1 + x))": r"z = \frac{1}{1 + \frac{1}{1 + x}}",
    'R^a ""_(b c) = 0': r"R^{a}{}_{bc} = 0",
    "x = attach(C, tl: 14, bl: 6)": r"x = {}_{6}^{14}C",
    "0.overline(3) = 1 / 3": r"0.\overline{3} = \frac{1}{3}",
    "binom(n, k) in NN": r"\binom{n}{k} \in \mathbb{N}",
}


def solid(text):
    return "".join(text.split())


def paper(*formulas, setting=""):
    parts = (f"{SENTENCE} Here ${each}$ holds. {SENTENCE}\n$ {each} $\n\n" for each in formulas)
    return typeset(setting + "\n" + "".join(parts) + SENTENCE)


@pytest.mark.parametrize("source", FORMULAS)
def test_a_formula_is_the_same_latex_in_its_line_and_displayed(tmp_path, source):
    before, display, after = result_of(tmp_path, paper(source)).blocks()

    assert solid(before.markdown) == solid(f"{SENTENCE} Here ${FORMULAS[source]}$ holds. {SENTENCE}")
    assert (display.kind, solid(display.markdown)) == ("formula", solid(f"$${FORMULAS[source]}$$"))
    assert after.markdown == SENTENCE


def test_aligned_lines_are_one_formula_with_its_number(tmp_path):
    source = f'#set math.equation(numbering: "(1)")\n{SENTENCE}\n$ a &= b + c \\ &= d dot e $\n{SENTENCE}'
    _, display, _ = result_of(tmp_path, typeset(source)).blocks()

    assert display.markdown == r"$$\begin{aligned} a &= b + c \\ &= d \cdot e \end{aligned} \tag{1}$$"


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_turned_page_gives_the_same_formulas(tmp_path, degrees):
    pdf = pymupdf.open(stream=(data := paper(*list(FORMULAS)[:2])))
    pdf[0].set_rotation(degrees)

    assert result_of(tmp_path, pdf).markdown == result_of(tmp_path, data).markdown


def test_a_formula_of_a_text_face_and_the_symbol_font_is_built_too(tmp_path):
    page = write(new_page(), ["The spread that we found was", "in every one of the harbours."])
    for x, y, text, font, size in (
        *((180, 50, "s", "symb", 12), (187.5, 45.5, "2", "tiro", 8), (195, 50, "=", "symb", 12)),
        *((205, 50, "k", "tiit", 12), (210.5, 53, "1", "tiro", 8)),
    ):
        page.insert_text((x, y), text, fontname=font, fontsize=size)

    assert r"$\sigma^{2} = k_{1}$" in result_of(tmp_path, page).markdown


def test_prose_prices_code_and_a_ruled_table_gain_no_formulas(tmp_path):
    source = f"""{SENTENCE} A berth costs \\$5 or \\$10, _a_ crane 20% more, and 3 + 4 boats wait. Then $x^2$ holds.

    `y = f(x) + 2`

    #table(columns: (60pt,) * 3, stroke: none, [Mass], [Speed], [Boats], table.hline(),
      [$m_1$], [4.5], [3], [$m_2$], [7.5], [6])"""
    markdown = result_of(tmp_path, typeset(source)).markdown

    assert re.findall(r"(?<!\\)\$(.+?)\$", markdown) == ["x^{2}", "m_{1}", "m_{2}"]
    assert r"costs \$5 or \$10" in markdown and "| $m_{2}$ | 7.5 |" in markdown


def test_a_formula_that_cannot_be_built_keeps_its_characters_and_says_so(tmp_path):
    data = typeset(f"{SENTENCE} Here $a + b #h(-1em) c^2 = d$ holds. {SENTENCE}")
    (finding,) = read(tmp_path, data).findings

    assert "Here [formula: a+bc2=d] holds." in result_of(tmp_path, data).markdown
    assert finding.kind == "formula"
    assert pymupdf.Rect(finding.region).intersects(pymupdf.open(stream=data)[0].search_for("=")[0])


@pytest.mark.parametrize("latex", [r"\frac{a}{b}", r"-\frac{a}{b}^{2}", r"-\frac{a}{a}", r"\frac{+a}{b}"])
def test_latex_that_drops_adds_or_changes_a_glyph_is_refused(latex):
    assert shows(r"-\frac{a}{b}", "−ab")
    assert not shows(latex, "−ab")


def test_a_formula_on_a_scan_is_marked_and_the_page_is_in_doubt(tmp_path):
    formula = next(iter(FORMULAS))
    setting = '#set page(width: 460pt, height: 190pt, margin: 25pt)\n#set math.equation(numbering: "(1)")'
    data = typeset(f"{setting}\n{SENTENCE} {SENTENCE}\n$ {formula} $\n{SENTENCE} {SENTENCE}")
    record = read(tmp_path, picture_of(pymupdf.open(stream=data)[0], 250))

    assert [block.text for block in record.blocks][1:-1] == ["[formula not read] (1)"]
    assert (record.state, record.findings[0].kind) == ("doubtful", "formula")
