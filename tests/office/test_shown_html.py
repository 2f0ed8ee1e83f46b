"""Web pages read as a browser shows them."""

import pytest
from office_files import tables
from shown import markdown


@pytest.mark.parametrize(
    ("sheet", "inner", "expected"),
    [
        (".old{text-decoration:line-through}", "<span class=old>5</span>", "a~~5~~z"),
        ("p>.up{vertical-align:super}", "<span class=up>5</span>", "a<sup>5</sup>z"),
        ("ul .up{vertical-align:super}", "<span class=up>5</span>", "a5z"),
        ("", "<span style='position:relative;top:-3pt;font-size:6pt'>5</span>", "a<sup>5</sup>z"),
        ("", "<sub>5</sub>", "a<sub>5</sub>z"),
        ("", "<span style='margin:0 1em'>5</span>", "a 5 z"),
        (".r{display:inline-flex}", "<span class=r><span>5</span><span>6</span></span>", "a 5 6 z"),
        ("", "<span hidden>5</span>", "az"),
        ("#n{display:none!important}", "<span id=n style=display:inline>5</span>", "az"),
        (".n{display:none}#n{display:inline}", "<span id=n class=n>5</span>", "a5z"),
        ("@media print{.n{display:none}}", "<span class=n>5</span>", "a5z"),
        ("@media (max-width:600px){.n{display:none}}", "<span class=n>5</span>", "a5z"),
        ("@media screen and (min-width:40em){.n{display:none}}", "<span class=n>5</span>", "az"),
        ("", "<span style=visibility:hidden>4<span style=visibility:visible>5</span></span>", "a5z"),
        ("", "<font color=white>5</font>", "az"),
        ("p{background:navy}", "<font color=white>5</font>", "a5z"),
        ("@import 'site.css';", "<font color=white class=button>5</font>", "a5z"),
        ("p::before{background:navy}", "<font color=white>5</font>", "a5z"),
        ("", "<span style=font-size:0>4<span style='font:12px serif'>5</span></span>", "a5z"),
        (r".n{display:none}@media (min-width:48em){.md\:on{display:inline}}", "<i class='n md:on'>5</i>", "a*5*z"),
        (r".\32xl\:off{display:none}", "<span class=2xl:off>5</span>", "az"),
        (".n{display:none}@media (width>=48em){.n{display:inline}}", "<span class=n>5</span>", "a 5 z"),
        ("@media (width<48em){.n{display:none}}", "<span class=n>5</span>", "a5z"),
        (".n{display:none}@media print{.n{display:inline}}", "<span class=n>5</span>", "az"),
        ("p{background:navy;&:hover{top:0}}", "<font color=white>5</font>", "a5z"),
        ("p{font{background:navy}}", "<font color=white>5</font>", "a5z"),
        (":root{color-scheme:dark}", "<font color=white>5</font>", "a5z"),
        ("p{text-shadow:0 0 2px black}", "<font color=white>5</font>", "a5z"),
        ("body{display:none}", "5", "a5z"),
    ],
)
def test_styles_change_what_a_page_says(files, sheet, inner, expected):
    assert markdown(files, f"<style>{sheet}</style><p>a{inner}z</p>", ".html") == [expected]


@pytest.mark.parametrize(
    "page",
    [
        "<div role=tabpanel hidden>Fees</div>",
        "<a href='#more'></a><div id=more style='display:none'>Fees</div>",
        "<style>.leaf{display:none}.leaf.on{display:block}</style><div class=leaf>Fees</div>",
        "<style>p{display:none}input:checked~p{display:block}</style><p>Fees</p>",
    ],
)
def test_what_a_reader_can_open_stays_with_a_note(files, page):
    notes = files.record(page, ".html").notes
    assert (markdown(files, page, ".html"), notes) == (["Fees"], ("hidden rows, columns or panels included: 1",))


def test_a_scripted_page_that_is_mostly_hidden_is_doubtful_unless_it_is_kept(files):
    page = f"<script>go()</script><p>Welcome</p><div hidden>{'Terms of sale. ' * 9}</div>"
    assert files.record(page, ".html").state == "doubtful"
    assert files.record(page, ".html", keep_hidden=True).state == "accepted"


def test_light_text_on_a_dark_page_is_shown(files):
    assert markdown(files, "<body bgcolor=black text=white>Night", ".html") == ["Night"]


def test_hidden_items_and_cells_take_no_number_and_no_column(files):
    page = "<ol><li>a<li hidden>b<li>c</ol><table><tr><td>d<td>e<tr><td hidden>f<td>g<td>h</table>"
    assert markdown(files, page, ".html") == ["1. a", "2. c", "| d | e |", "| --- | --- |", "| g | h |"]


def test_hidden_code_that_is_kept_is_marked(files):
    assert markdown(files, "<pre hidden>rm x</pre>", ".html", keep_hidden=True) == ["[hidden: `rm x`]"]


def test_signs_in_columns_of_their_own_join_their_amounts(files):
    page = """<table><tr><td><td colspan=3>Year<td colspan=2>Change
        <tr><td>Loss<td>£<td>(75<td>)<td>4<td>%<tr><td>Tax<td colspan=2>12<td><td>(3<td>)%</table>"""
    rows = [["", "Year", "Change"], ["Loss", "£(75)", "4%"], ["Tax", "12", "(3)%"]]
    assert tables(files.record(page, ".html")) == [rows]


def test_a_headed_column_of_currencies_stays(files):
    page = "<table><tr><th>Currency<th>Sum<tr><td>€<td>5</table>"
    assert tables(files.record(page, ".html")) == [[["Currency", "Sum"], ["€", "5"]]]


@pytest.mark.parametrize(
    ("head", "element"),
    [
        ("<!--[if mso]><style>p{display:none}</style><![endif]-->", "<p>"),
        ("<noscript><style>p{display:none}</style></noscript>", "<p>"),
        ("<script>add('<style>p{display:none}</style>')</script>", "<p>"),
        ("<meta name=color-scheme content=dark>", "<p style=color:white>"),
        ("<script src=styles.js></script>", "<p class=navy style=color:white>"),
    ],
)
def test_only_styles_that_a_browser_obeys_hide_text(files, head, element):
    words = "The ferry leaves at noon on every day of the week"
    assert markdown(files, f"<html><head>{head}</head><body>{element}{words}</body>", ".html") == [words]


@pytest.mark.parametrize(
    ("selector", "shown"),
    [
        ("p:first-child", "bcde"),
        ("div > :last-child", "abcd"),
        ("p:nth-child(2n+1)", "bcd"),
        ("div :nth-last-child(-n + 2)", "abc"),
        ("p:nth-of-type(3)", "abce"),
        ("h6:only-of-type", "abde"),
        ("p:only-child", "abcde"),
        ("h6 + p", "abce"),
        ("h6 ~ p", "abc"),
        ("p:not(:first-child)", "ac"),
        (":is(#x, .y, h6):first-child", "abcde"),
        (":where(#x, .y)", "ace"),
        ("[title^='old, ']", "abcd"),
        ("p:first-child:hover", "abcde"),
        ("p:not(:focus)", "abcde"),
        ("p:first-child:unheard-of", "abcde"),
        ("p:not(.y)", "abcde"),
    ],
)
def test_any_selector_of_the_page_at_rest_hides(files, selector, shown):
    body = "<div><p>a<p id=x>b</p><!-- --><h6>c</h6><p class=y>d<p title='old, cut'>e</div>"
    lines = markdown(files, f"<style>{selector}{{display:none}}</style>{body}", ".html")
    assert "".join(line[-1] for line in lines) == shown


def test_a_rule_by_place_takes_its_rank_in_the_cascade(files):
    sheet = "p:first-child{display:none}#on{display:block}p{display:block}"
    page = f"<style>{sheet}</style><div><p id=on>a</div><div><p>b<p>c</div>"
    assert markdown(files, page, ".html") == ["a", "c"]


def test_rows_are_counted_in_the_body_that_a_browser_adds(files):
    rows = "".join(f"<tr><td>{name}<td>1" for name in "abc")
    page = f"<style>tbody>tr:nth-child(2){{display:none}}</style><table><caption>Dues</caption>{rows}</table>"
    assert tables(files.record(page, ".html")) == [[["a", "1"], ["c", "1"]]]


@pytest.mark.parametrize("ground", ["col:first-child", "tbody"])
def test_white_text_that_is_chosen_by_its_place_stays_on_a_ground_of_its_table(files, ground):
    sheet = ground + "{background:navy}td:first-child{color:#fff}"
    page = f"<style>{sheet}</style><table><col><tr><td>a<td>1<tr><td>b<td>2"
    assert tables(files.record(page, ".html")) == [[["a", "1"], ["b", "2"]]]


@pytest.mark.parametrize("showing", ["div:has(> p)", "div:not(.a, .b)"])
def test_text_stays_that_a_rule_which_is_not_understood_may_show(files, showing):
    page = f"<style>div:first-child{{display:none}}{showing}{{display:block}}</style><div><p>a</div><p>b"
    assert markdown(files, page, ".html") == ["a", "b"]


@pytest.mark.parametrize(
    "body",
    [
        "<header>a</header><p>Shown",
        "<div><wbr><wbr><p>Shown</div>",
        "<table><tr><td>a</tr><form><tr><td>Shown</tr></form></table>",
    ],
)
def test_an_element_that_only_our_parser_puts_first_stays(files, body):
    page = f"<style>p:first-child,tr:first-child{{display:none}}</style>{body}<h6>End</h6>"
    assert "Shown" in "".join(markdown(files, page, ".html"))


@pytest.mark.parametrize("empty", ["<embed src=tune.mid hidden>", "<wbr style=display:none>"])
def test_a_hidden_element_that_can_hold_nothing_hides_nothing(files, empty):
    assert markdown(files, f"<body><p>a</p>{empty}<p>b</body>", ".html") == ["a", "b"]
