import io
import re

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

from marginlab.core.errors import InputError
from marginlab.data.reading.importer import import_points
from tests.data.files import (
    ARFF_HEADER,
    CLEAN_CSV,
    CSV_BODY,
    FILES_WITH_HEADER,
    LABELS,
    POINTS,
    ROWS,
    build_xlsx,
    prepend_column,
    repack_workbook,
)


def import_content(content, **options):
    return import_points(content.encode() if isinstance(content, str) else content, **options)


def get_import_error(content, **options):
    with pytest.raises(InputError) as exception_info:
        import_content(content, **options)
    assert exception_info.value.message.translate("es") != exception_info.value.message.translate("en")
    return exception_info.value


@pytest.mark.parametrize("name", FILES_WITH_HEADER)
def test_every_file_variant_imports_like_the_clean_csv(name):
    result = import_content(FILES_WITH_HEADER[name])
    assert (result.points, result.labels) == (POINTS, LABELS)
    assert result.chosen == {"x1": "x", "x2": "y", "label": "kind"}


@pytest.mark.parametrize(
    "text",
    [
        CSV_BODY,
        CSV_BODY.replace(",", "\t").replace(".", ","),
        "My data\n\n" + CSV_BODY,
        prepend_column(1, 2, 3, text=CSV_BODY),
        "0,1,2\n" + CSV_BODY,
        "0,1,0\n" + CSV_BODY,
        "# name: D\n# rows: 3\n# columns: 3\n" + CSV_BODY.replace(",", " "),
        "|---:|---:|:---|\n" + CSV_BODY.replace(",", "|"),
        "D = [[1.5, 2, 'pequeño'], [-0.25, 3.75,\n 'pequeño'],\n [4, -1, 'añejo']]",
    ],
)
def test_without_a_header_no_point_is_lost(text):
    result = import_content(text)
    assert (result.points, result.labels, result.skipped) == (POINTS, LABELS, [])


@pytest.mark.parametrize(
    ("text", "points", "labels"),
    [
        ("0,1,A\n1,0,A\n2,0,B\n", [[0, 1], [1, 0], [2, 0]], "AAB"),
        ("0 1 2\n1 0 2\n0 0 1\n1 1 1\n", [[0, 1], [1, 0], [0, 0], [1, 1]], "2211"),
        ("x,class\n-1,1.0\n0,+1\n2,2\n", [[-1], [0], [2]], "112"),
        ("1,0.5,0.3\n1,0.7,0.1\n0,0.2,0.9\n", [[0.5, 0.3], [0.7, 0.1], [0.2, 0.9]], "110"),
        ("1,2,+\n3,4,-\n", [[1, 2], [3, 4]], "+-"),
        ("2019,2020,label\n5,2,a\n3,4,b\n7,4,b\n", [[5, 2], [3, 4], [7, 4]], "abb"),
        ("1,5 2,5 1,0\n3,5 4,5 0,0\n", [[1.5, 2.5], [3.5, 4.5]], "10"),
        ("0,0,0\n0,1,1\n1,0,1\n1,1,1\n", [[0, 0], [0, 1], [1, 0], [1, 1]], "0111"),
        ("0,1,2\n1,1,1\n3,2,1\n3,0,1\n", [[0, 1], [1, 1], [3, 2], [3, 0]], "2111"),
        (",0,1,0\n0,5,2,0\n1,3,4,1\n2,7,4,1\n", [[5, 2], [3, 4], [7, 4]], "011"),
        ("array([[ 0.5,  1. ,  1. ],\n       [ 2. ,  3. , -1. ]], dtype=float32)", [[0.5, 1], [2, 3]], ["1", "-1"]),
        ("[[0.5 1.  1. ]\n [2.  3.  0. ]]", [[0.5, 1], [2, 3]], "10"),
        ("D = [0 1 1; 1 0 1\n0 0 2];", [[0, 1], [1, 0], [0, 0]], "112"),
        ("[(0, 1, 'A'), (1, 1, 'B')]", [[0, 1], [1, 1]], "AB"),
        ("[cm],[kg],[-]\n5,2,[a]\n3,4,[b]", [[5, 2], [3, 4]], ["[a]", "[b]"]),
        ("5,2,(1.00)\n3,4,1.00", [[5, 2], [3, 4]], ["-1", "1"]),
        ("5,2,(1)\n3,4,(2)", [[5, 2], [3, 4]], ["(1)", "(2)"]),
        ("1,2,A", [[1, 2]], "A"),
        ("Points from the first lab\n5 2 A\n3 4 B", [[5, 2], [3, 4]], "AB"),
        ("XOR\n(0,0) A\n(0, 1) -> B\n(1,5; -1/2), B\n", [[0, 0], [0, 1], [1.5, -0.5]], "ABB"),
        ("(0,0) -1\n(0,1) +1\n", [[0, 0], [0, 1]], ["-1", "1"]),
        ("ω1 = (0,1), (1,0)\nω2: {(0,0), (1,1)}", [[0, 1], [1, 0], [0, 0], [1, 1]], ["ω1", "ω1", "ω2", "ω2"]),
        ("(1,5);2;A\n(2,5);(3,5);B\n", [[-1.5, 2], [-2.5, -3.5]], "AB"),
        ("y,x1,x2\n1,20,30\n0,25,31\n1,22,35\n", [[20, 30], [25, 31], [22, 35]], "101"),
        ("x,y,cluster_id\n1,2,1\n3,4,2\n4,1,1\n", [[1, 2], [3, 4], [4, 1]], "121"),
    ],
)
def test_small_typed_tables(text, points, labels):
    result = import_content(text)
    assert (result.points, result.labels) == (points, list(labels))


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_omitted_values_are_zero(zero_based):
    points = [[0.0, 0.0], [0.0, 2.5], [1.25, 0.0], [-3.0, 1e-7]]
    dump_svmlight_file(points, [1, -1, 1, -1], file := io.BytesIO(), zero_based=zero_based, comment="note")
    result = import_content(file.getvalue())
    assert (result.points, result.labels) == (points, ["1", "-1", "1", "-1"])


def test_keel_names_its_output():
    header = "@relation r\n@attribute k {0,1}\n@attribute a real\n@attribute b real\n@inputs a, b\n@outputs k\n@data\n"
    result = import_content(header + "1.0, 5, 1\n0.0, 7, 0\n1.0, ?, 0\n")
    assert (result.points, result.labels, result.skipped[0][0]) == ([[5, 1], [7, 0]], ["1", "0"], 10)


def test_rows_are_skipped_only_for_the_chosen_columns():
    text = "a,b,c,class\nNA,1,2,p\n1,2,,p\n\n2,n/a,3,q\n3,about 4,5,q\n4,5,6,\n5,1e13,1,q\n6,7,8,9,q\n7,8,9,q\n"
    result = import_content(text)
    assert result.points == [[1, 2], [7, 8]]
    assert [(line, reason.translate("en")) for line, reason in result.skipped] == [
        (2, "“a” has no value."),
        (5, "“b” has no value."),
        (6, "“b” is not a number: “about 4”."),
        (7, "“class” has no value."),
        (8, "“b” passes the limit of 10¹²: “1e13”."),
        (9, "It needs 4 cells, and has 5."),
    ]
    assert import_content(text, x1="c", x2="").points == [[2], [3], [5], [1], [9]]


def test_workbook_line_numbers_are_row_numbers():
    result = import_content(build_xlsx(A=[[], [], *ROWS, [None, 1, "añejo"]], B=[[7, 8, "z"]]))
    assert ([line for line, _ in result.skipped], result.sheets, result.sheet) == ([7], ["A", "B"], "A")
    assert import_content(build_xlsx(A=ROWS, B=[[7, 8, "z"]]), sheet="B").points == [[7, 8]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("19.000;2,5;a\n20.500;1;b", [19000, 2.5]),
        ("1.234;2.5;a\n2.345;1;b", [1.234, 2.5]),
        ("1,234;2;a\n2,345;1;b", [1.234, 2]),
        ("1.234,2,a\n2.345,1,b", [1.234, 2]),
        ('"1,234",2.5,a\n7,1,b', [1234, 2.5]),
        ("1 234,5\t2\ta\n1.000.000\t1\tb", [1234.5, 2]),
    ],
)
def test_other_numbers_disambiguate_thousands_and_decimal_separators(text, expected):
    assert import_content(text).points[0] == expected


@pytest.mark.parametrize("text", ["19.000\t2\ta\n20.500\t1\tb", "19.000;2;a\n20.500;1;b"])
def test_an_ambiguous_number_is_rejected(text):
    assert "line 1, “19.000”" in str(get_import_error(text))
    assert [import_content(text, decimal=mark).points[0][0] for mark in ".,"] == [19, 19000]


@given(st.text("aZñÑéü¿−ω漢€°²", min_size=1, max_size=6), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_decoded_as_a_code_page(word, encoding):
    assert import_content(f"{word}x,1,2\n{word}y,3,5".encode(encoding)).labels == [f"{word}x", f"{word}y"]


def test_a_column_error_lists_the_columns():
    assert get_import_error(CLEAN_CSV, x1="z").extra == {"columns": ["x", "y", "kind"]}
    assert "twice" in str(get_import_error(CLEAN_CSV, x1="x", label="x"))
    assert "No row can be used. Line 2" in str(get_import_error(CLEAN_CSV, x1="kind", label="x"))


def test_scaling_is_suggested_only_for_unequal_ranges():
    assert [import_content(text).scale for text in (CLEAN_CSV, "19,19000,a\n35,20000,b", "0,0,a\n0.1,9,b")] == [
        "none",
        "symmetric",
        "symmetric",
    ]


@given(st.lists(st.floats(-1e12, 1e12).map(lambda x: round(x, 4)), min_size=2, max_size=9), st.sampled_from(".,"))
def test_a_column_reads_the_same_whole_or_cell_by_cell(values, mark):
    rows = "".join(f"{value:.4f};a\n".replace(".", mark) for value in values)
    assert (
        import_content("x;class\n" + rows).points
        == import_content("x;class\n" + rows + "?;a").points
        == [[x] for x in values]
    )


@pytest.mark.parametrize(
    "text",
    [
        "(1, 2, -1)\n(3, 0, -1)\n\n(3, 3, +1),\n",
        "import numpy as np\n\nX = np.array([[1,2],[3,0],  # two\n  [3,3]])\ny = np.array([-1,-1,\n 1])\n",
        "X = [1 2; 3 0; 3 3];\ny = [-1 -1 1]';",
        "X = [1 3 3; 2 0 3]'; y = [-1; -1; 1];",
        "x1 = [1, 3, 3]\nx2 = [2, 0, 3]\ny = [-1, -1, 1]",
        "-1: [1, 2], [3, 0]\n+1 = [[3, 3]]",
        "(1, 2), y1 = -1\n(3, 0), y2 = -1\n(3, 3), y3 = 1",
        "1\t2     -1\n3\t0     -1\n3\t3     1",
        "a,b,group\n1,2,-1\n3,0,-1\n5,5,.\n3,3,1",
        "sex,a,b,bought\nM,1,2,-1\nF,3,0,-1\nF,3,3,1",
        "target,a,b,source\n-1,1,2,lab\n-1,3,0,web\n1,3,3,web",
        "x2,x1,y\n2,1,-1\n0,3,-1\n3,3,1",
        "a,b,y,source\n1,2,-1,lab\n3,0,-1,web\n3,3,1,web",
    ],
)
def test_pasted_forms_give_the_same_points(text):
    result = import_content(text)
    assert (result.points, result.labels) == ([[1, 2], [3, 0], [3, 3]], ["-1", "-1", "1"])


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=2, max_size=8), st.data())
def test_named_arrays_and_untitled_columns_keep_both_coordinates(pairs, data):
    points = [list(pair) for pair in pairs]
    labels = [data.draw(st.sampled_from([-1, 1])) for _ in points]
    rows = [f"{x1},{x2},{label}" for (x1, x2), label in zip(points, labels, strict=True)]
    for text in (f"X = np.array({points})\ny = np.array({labels})", "\n".join([",,class", *rows])):
        result = import_content(text)
        assert (result.points, result.labels) == (points, list(map(str, labels)))


@pytest.mark.parametrize("text", ["x,y,z\n0,0,2\n2,1,3\n3,0,2", "0,0,1\n0,1,0\n1,0,0", "0,0,1\n0,1,-1\n1,0,-1"])
def test_binary_coordinates_are_not_detected_as_classes(text):
    rows = [line.split(",") for line in text.splitlines()[-3:]]
    result = import_content(text)
    assert (result.points, result.labels) == ([[int(a), int(b)] for a, b, _ in rows], [row[2] for row in rows])


def test_a_label_after_spaces_is_not_joined_to_the_last_tab_separated_number():
    assert import_content("5.0\t3.4\t0.2     oak\n4.8\t3.1\t0.2     oak\n6.5\t2.8\t1.5     elm").labels == [
        "oak",
        "oak",
        "elm",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("X = [[1, 2], [3, 0]]\ny = [1, -1, 1]", "line 2 has 3 values"),
        ("X = [[1, 2], [3, 0]] * 10\ny = [1, -1]", "Line 1 is not an array"),
        ("X = [[1, 2], [3, 0]]\ny = np.ones(2)", "Line 2 is not an array"),
        ("X = [[1, 2, 1], [3, 0, 2]", "Line 1 is not an array"),
        ("x1 = (0, 0), y1 = -1\nx2 = (2, 3), y2 = 1\nx3 = (-2, 3), y3 = 1", "brackets|No table"),
        ("(1, 2, -1)\n3, 0, -1\n(3, 3, 1)", "brackets"),
        ("x1\t-2\t-2\t1\t1\nx2\t-3\t1\t-2\t2\ny\t-1\t-1\t1\t1", "Transpose"),
        ("A =\n\n   1.0e+03 *\n\n  1.2  0.035  0.001\n  1.45  0.041  0.001\n  2.3  0.062  0.002", "Line 3 .* factor"),
        ("a,b,c_0,c_1,c_2\n1,2,1,0,0\n3,1,0,1,0\n5,5,0,0,1\n5,4,0,0,1", "“c_0” to “c_2”"),
        (ARFF_HEADER + "1,2,'añejo\n", "Line 7 is not valid ARFF"),
    ],
)
def test_unparsable_input_is_rejected_with_its_cause(text, cause):
    assert re.search(cause, str(get_import_error(text)))


def test_lines_above_the_table_are_reported():
    result = import_content("My data\n7\nx,y,kind\n" + CSV_BODY)
    assert [note.translate("en") for note in result.notes] == ["Not read, being above the table: line 1."]
    assert [(line, reason.translate("en")) for line, reason in result.skipped] == [(2, "It needs 3 cells, and has 1.")]
    assert not import_content(CLEAN_CSV).notes


def test_arff_is_read_as_weka_reads_it():
    header = "@relation t\n@attribute label {p,q} % no class\n@attribute u numeric\n@attribute 'v %' numeric\n"
    rows = [
        "p,1,2,NA % twice",
        "p 3 4 '?'",
        "q,5,6,'it\\'s, 5%' {2}",
        'q,7,8,"a b",{1}',
        "p,9,9,?",
        "{1 2, 3 'a b'}",
        "p,,1,NA",
    ]
    result = import_content(header + "@attribute region {NA,'?','a b'}\n@data\n" + "\n".join(rows))
    assert result.chosen == {"x1": "u", "x2": "v %", "label": "region"}
    assert result.points == [[1, 2], [3, 4], [5, 6], [7, 8], [2, 0]]
    assert result.labels == ["NA", "?", "it's, 5%", "a b", "a b"]
    assert [line for line, _ in result.skipped] == [11, 13]
    assert "weights" in result.notes[0].translate("en")


def test_merged_cells_fill_down():
    workbook = openpyxl.load_workbook(io.BytesIO(build_xlsx(Data=[[], *([None, *row] for row in ROWS)])))
    workbook["Data"].merge_cells("D3:D4")
    workbook.save(file := io.BytesIO())
    cell_start, cell_end = (
        b'<table:table-cell office:value-type="string"',
        b"><text:p>peque\xc3\xb1o</text:p></table:table-cell>",
    )

    def merge_ods_cells(_name, content):
        spanned = content.replace(cell_start + cell_end, cell_start + b' table:number-rows-spanned="2"' + cell_end, 1)
        return spanned.replace(cell_start + cell_end, b"<table:covered-table-cell/>")

    for content in (file.getvalue(), repack_workbook(FILES_WITH_HEADER["ods"], merge_ods_cells)):
        result = import_content(content)
        assert (result.points, result.labels, result.skipped) == (POINTS, LABELS, [])


def test_the_encoding_can_be_named():
    assert import_content(CLEAN_CSV.encode("mac_roman"), encoding="mac_roman").labels == LABELS
    assert import_content(CLEAN_CSV.encode("utf-8-sig"), encoding="utf-8").chosen["x1"] == "x"
    for encoding in ("utf-8", "no such codec", "zlib", "a\0"):
        assert "encoding" in str(get_import_error(CLEAN_CSV.encode("mac_roman"), encoding=encoding))
