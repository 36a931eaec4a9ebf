"""Valid files in common export formats, and invalid files that the importer must reject."""

import io
import zipfile

import openpyxl

POINTS = [[1.5, 2.0], [-0.25, 3.75], [4.0, -1.0]]
LABELS = ["pequeño", "pequeño", "añejo"]
CLEAN_CSV = "x,y,kind\n1.5,2,pequeño\n-0.25,3.75,pequeño\n4,-1,añejo\n"
CSV_BODY = CLEAN_CSV.partition("\n")[2]
SPANISH_CSV = CLEAN_CSV.replace(",", ";").replace(".", ",")
ROWS = [["x", "y", "kind"], *([*point, label] for point, label in zip(POINTS, LABELS, strict=True))]
ARFF_HEADER = (
    "% note\n@RELATION r\n@attribute 'x' numeric\n@attribute y real[-1,4]\n@attribute kind {pequeño, añejo}\n@data\n"
)


def prepend_column(*cells, separator=",", text=CLEAN_CSV):
    return "".join(f"{cell}{separator}{line}\n" for cell, line in zip(cells, text.splitlines(), strict=True))


def append_column(*cells):
    return "".join(f"{line},{cell}\n" for cell, line in zip(cells, CLEAN_CSV.splitlines(), strict=True))


def build_xlsx(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            if isinstance(row, tuple):
                sheet[row[0]] = row[1]
            else:
                sheet.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def build_ods(rows, extra=""):
    def format_cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    table = "".join(f"<table:table-row>{''.join(map(format_cell, row))}</table:table-row>" for row in rows)
    namespaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {namespaces}><office:body><office:spreadsheet><table:table table:name="S">'
            f"{table}{extra}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


FILES_WITH_HEADER = {
    "clean": CLEAN_CSV,
    "Windows": SPANISH_CSV.replace("\n", "\r\n").encode("cp1252"),
    "byte-order mark": CLEAN_CSV.encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN_CSV.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN_CSV.replace("\n", "\r"),
    "decomposed accents": CLEAN_CSV.replace("ñ", "n\u0303"),
    "titles and blank rows": "Práctica 5, grupo 2;;\nAño;2024;\n;;\n" + SPANISH_CSV.replace("\n", "\n;;\n"),
    "declared separator": "sep=;\n" + SPANISH_CSV,
    "row of groups": "size,size,\n" + CLEAN_CSV,
    "row of units": CLEAN_CSV.replace("kind\n", "kind\ncm,kg,-\n"),
    "totals": CLEAN_CSV + "5.25,4.75,Total\n",
    "R write.csv": prepend_column('""', '"1"', '"7"', '"3"'),
    "R write.table": '"x" "y" "kind"\n'
    + prepend_column('"1"', '"2"', '"3"', separator=" ", text=CSV_BODY.replace(",", " ")),
    "pandas index": prepend_column("", 0, 1, 2),
    "R, read and written again": prepend_column('""', 1, 2, 3, text=prepend_column('"X"', 1, 2, 3)),
    "readr's name for an index": prepend_column("...1", 4, 9, 2),
    "pandas, read and written twice": prepend_column(
        "Unnamed: 0.1", 5, 1, 8, text=prepend_column("Unnamed: 0", 5, 1, 8)
    ),
    "a printed tibble": "# A tibble: 3 × 3\nx y kind\n<dbl> <int> <fct>\n"
    + prepend_column(1, 2, 3, separator=" ", text=CSV_BODY.replace(",", " ")),
    "Weka's CSV": CLEAN_CSV.replace("añejo", "'añejo'").replace("kind", "'kind'"),
    "ARFF with weights": ARFF_HEADER + CSV_BODY.replace("\n", ",{0.5}\n"),
    "counter with any name": prepend_column("muestra", 1, 2, 3),
    "identifier": prepend_column("CustomerID", 881, 17, 240),
    "remarks": append_column("Notes", "ok", "", "check"),
    "trailing separator": CLEAN_CSV.replace("\n", ",\n"),
    "spaces after commas": CLEAN_CSV.replace(",", ", "),
    "aligned": "    x      y  kind\n  1.5      2  pequeño\n-0.25   3.75  pequeño\n    4     -1  añejo\n",
    "aligned with tabs": "x\t\ty\tkind\n1.5\t\t2\tpequeño\n-0.25\t3.75\tpequeño\n4\t\t-1\t\tañejo\n",
    "aligned, decimal commas": SPANISH_CSV.replace(";", " "),
    "quoted decimal commas": 'x,y,kind\n"1,5",2,pequeño\n"-0,25","3,75",pequeño\n4,-1,añejo\n',
    "numpy.savetxt": "# " + CLEAN_CSV.replace(",", " "),
    "Markdown": "| x | y | kind |\n|---|---|---|\n"
    + "".join(f"| {r.replace(',', ' | ')} |\n" for r in CSV_BODY.split()),
    "typed numbers": "x,y,kind\n3/2,sqrt(4),pequeño\n−0.25,375%,pequeño\n4e0,(1),añejo\n",
    "label first": "kind,x,y\npequeño,1.5,2\npequeño,-0.25,3.75\nañejo,4,-1\n",
    "ARFF": ARFF_HEADER + CSV_BODY.replace("añejo", "'añejo'"),
    "sparse ARFF": ARFF_HEADER + "{0 1.5, 1 2}\n{0 -0.25,1 3.75}\n{0 4, 1 -1, 2 añejo}\n",
    "xlsx": build_xlsx(Data=ROWS),
    "xlsx with a cover": build_xlsx(
        Notes=[["Read me"], ["Year", 2024]], Data=[[], ["Title"], *([None, *r] for r in ROWS)]
    ),
    "xlsx with an oversized second sheet": build_xlsx(Data=ROWS, Other=[[1], ("CU1000000", 1)]),
    "ods": build_ods(ROWS),
    "xlsx with each row in one cell": build_xlsx(Data=[[line] for line in CLEAN_CSV.split()]),
    "each row in quotes": "".join(f'"{line}"\n' for line in CLEAN_CSV.split()),
}


def build_zip(size):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * size)
    return file.getvalue()


def repack_workbook(workbook, transform):
    """Return `workbook` with each archive member replaced by `transform(name, content)`."""
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in source.namelist():
            archive.writestr(name, transform(name, source.read(name)))
    return file.getvalue()


def build_xlsx_with_false_size():
    """Return a workbook with a 300 MB cell, whose zip directory declares a small uncompressed size."""
    with (
        zipfile.ZipFile(io.BytesIO(build_xlsx(A=ROWS))) as source,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in source.namelist():
            before, marker, after = source.read(name).partition(b"kind")
            with archive.open(name, "w") as part:
                part.writelines([before, *[b"a" * 2**20] * (300 if marker else 0), after])
            archive.getinfo(name).file_size = len(before + after)
    return file.getvalue()


REPEATED_CELLS_XML = (
    '<table:table-row table:number-rows-repeated="90000"><table:table-cell office:value-type="float" office:value="1" '
    'table:number-columns-repeated="1000"/></table:table-row>'
)
INVALID_FILES = {
    "empty": (lambda: " \n", "empty"),
    "prose": (lambda: "These are my notes.\nThere is no table here\n", "No table"),
    "header only": (lambda: "x,y,class\n", "No table"),
    "commas for both": (lambda: "x,y,class\n1,5,2,5,a\n3,5,4,5,b\n", "semicolons"),
    "commas for both, no header": (lambda: "1,5,2,a\n0,25,3,75,a\n4,1,b\n2,5,7,b\n", "semicolons"),
    "aligned labels with spaces": (lambda: "x y class\n5 2 big dog\n3 4 small dog\n", "in quotes"),
    "open quote": (lambda: CLEAN_CSV.replace("3.75,", '3.75,"'), "line 3 is never closed"),
    "eleven classes": (lambda: "".join(f"{k % 3},{k % 2},c{k % 11}\n" for k in range(44)), "11 different"),
    "no classes": (lambda: "".join(f"{k / 7},{k / 3}\n" for k in range(44)), "44 different"),
    "few rows, no classes": (lambda: "1.5,2000\n2,3750\n4,1200\n", "No column of classes"),
    "an empty column of classes": (lambda: "x,y,class\n1,2,\n3,2,\n", "“class” has no value"),
    "10,001 points": (lambda: "1,2,a\n" * 10_001, "10,000"),
    "5 MB of rows": (lambda: "1,2,a\n" * 800_000, "10,000"),
    "a 5 MB line": (lambda: "1" * 5_000_000, "100,000 characters"),
    "a 5 MB matrix": (lambda: "[" + "[1,2,3]," * 600_000 + "]", "10,000"),
    "a 5 MB vector": (lambda: "[" + "1," * 2_000_000 + "]", "1,000 columns"),
    "a million columns": (lambda: "1," * 1_000_000, "100,000 characters"),
    "2,000 columns": (lambda: ("1," * 2000 + "\n") * 1000, "1,000 columns"),
    "a huge LIBSVM index": (lambda: "1 1:2 999999999:1\n", "1,000 columns"),
    "broken LIBSVM": (lambda: "1 1:2 2:1\n1 1:2 2\n", "Line 2"),
    "unpacks to 60 MB": (lambda: build_zip(60 * 2**20), "unpacks"),
    "false uncompressed size": (build_xlsx_with_false_size, "workbook"),
    "another kind of zip": (lambda: build_zip(10), "not a workbook"),
    "truncated workbook": (lambda: build_xlsx(A=ROWS)[:2000], "damaged"),
    "the last cell": (lambda: build_xlsx(A=[*ROWS, ("XFD1048576", 1)]), "stray cell"),
    "a used range of 3 GB": (lambda: build_xlsx(A=[*ROWS, ("CU1000000", 1)]), "stray cell"),
    "repeated cells": (lambda: build_ods(ROWS, REPEATED_CELLS_XML), "a million cells"),
}
