from office_files import edited, scan, tables, texts
from open_files import NAMESPACES, cell, content, package, repeated, sheet


def test_shapes_frames_comments_and_headers_are_read_with_the_text(files):
    body = """<draw:frame><draw:text-box><text:p>On the page</text:p></draw:text-box></draw:frame>
        <text:h text:outline-level="2">Area</text:h>
        <text:p>4 m<text:span text:style-name="up">2</text:span><office:annotation><text:p>Sure?</text:p>
        </office:annotation><draw:rect><text:p>In a shape</text:p></draw:rect></text:p>"""
    raising = '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>'
    header = "<style:header><text:p>Draft</text:p></style:header>"
    master = f"<s {NAMESPACES}><style:master-page>{header}</style:master-page></s>"
    record = files.record(package("text", body, raising, **{"styles.xml": master}))
    assert texts(record) == ["Draft", "On the page", "Area", "4 m²", "In a shape", "Comment: Sure?"]
    assert (texts(record, "margin"), record.notes) == ([], ())


def test_a_paragraph_that_the_parser_passes_over_is_recovered(files):
    record = files.record(package("text", "<text:p>Seen</text:p><text:other><text:p>Lost</text:p></text:other>"))
    assert (texts(record), len(record.notes)) == (["Seen", "Lost"], 1)


def test_a_chart_gives_its_title_and_values(files):
    row = f"<table:table-row>{cell('May')}{cell('12')}</table:table-row>"
    chart = f"<text:p>Rainfall</text:p><table:table>{row}</table:table>"
    body = '<text:p><draw:frame><draw:object href="./Object 1"/></draw:frame></text:p>'
    record = files.record(package("text", body, **{"Object 1/content.xml": content("chart", chart)}))
    assert (texts(record, "paragraph"), tables(record)) == (["Rainfall"], [[["May", "12"]]])


def test_each_slide_is_a_unit(files):
    title = '<draw:frame presentation:class="title"><draw:text-box><text:p>Rain</text:p></draw:text-box></draw:frame>'
    picture = '<draw:frame><draw:image href="Pictures/a.png"/></draw:frame>'
    body = f"<draw:page>{title}</draw:page><draw:page/><draw:page>{picture}</draw:page>"
    records = files.records(package("presentation", body, **{"Pictures/a.png": scan("The ferry leaves at noon")}))
    assert [(record.state, texts(record)) for record in records] == [
        ("accepted", ["Rain"]),
        ("blank", []),
        ("accepted", ["The ferry leaves at noon"]),
    ]


def test_repeats_are_expanded_only_where_they_hold_text(files):
    body = sheet("One", repeated("x", 2, 2) + repeated("", 1_048_000, 16_384)) + sheet("Two", repeated("y", 1, 1))
    first, second = files.records(package("spreadsheet", body))
    assert (tables(first), texts(second)) == ([[["x", "x"], ["x", "x"]]], ["Two", "y"])


def test_a_repeat_bomb_is_refused(files):
    assert files.stop(package("spreadsheet", sheet("One", repeated("x", 1_048_000, 16_384)))).reason == "too_large"


def test_a_part_that_is_listed_and_absent_is_damage(files):
    manifest = {"META-INF/manifest.xml": '<manifest><file-entry full-path="styles.xml"/></manifest>'}
    assert files.record(edited(package("text", "<text:p>Seen</text:p>"), manifest)).state == "damaged"


def test_an_encrypted_file_stops_without_offering_a_password(files):
    manifest = {"META-INF/manifest.xml": "<manifest><file-entry><encryption-data/></file-entry></manifest>"}
    stop = files.stop(package("text", "", **manifest))
    assert (stop.reason, "--ask-password" in stop.message) == ("encrypted", False)


def test_a_picture_in_a_header_is_read(files):
    frame = '<text:p><draw:frame><draw:image href="top.png"/></draw:frame></text:p>'
    master = f'<style:master-page style:name="Standard"><style:header>{frame}</style:header></style:master-page>'
    styles = f"<office:master-styles {NAMESPACES}>{master}</office:master-styles>"
    parts = {"styles.xml": f"<styles>{styles}</styles>", "top.png": scan("Harbour office of the north")}
    record = files.record(package("text", "<text:p>Body</text:p>", **parts))
    assert texts(record) == ["Harbour office of the north", "Body"]
