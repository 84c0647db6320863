from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

import dagstudio
from dagstudio.graph import DataError
from dagstudio.project import binding
from dagstudio.project.settings import DataLink

CLEAN = "Größe,dose,arm\n170,2.5,drug\n182,,placebo\n165,1204.25,drug\n171,3,placebo\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.DataFrame(
    {"Größe": [170, 182, 165, 171], "dose": [2.5, None, 1204.25, 3], "arm": ["drug", "placebo"] * 2}
)


def facts(data, **options):
    found = dagstudio.describe(data, **options)
    return found.rows, [(c.name, c.kind, c.missing, c.mean, c.levels, c.problem) for c in found.columns]


VARIANTS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "thousands": SEMICOLONS.replace("1204", "1.204"),
    "tabs": CLEAN.replace(",", "\t"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "mark": CLEAN.encode("utf-8-sig"),
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "title": "Trial, second export\n\n" + CLEAN,
    "padded title": "Trial;;\nExported:;today;\n;;\n" + SEMICOLONS + ";;\n",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "padding": CLEAN.replace(",", " , "),
    "row names": "".join(
        f'"{number or ""}",{line}\n' for number, line in enumerate(CLEAN.replace(",,", ",NA,").split())
    ),
    "write.table": "".join(
        f"{f'{number} ' * bool(number)}{line}\n"
        for number, line in enumerate(CLEAN.replace(",,", ",NA,").replace(",", " ").splitlines())
    ),
    "dot": CLEAN.replace(",,", ",.,"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "case": CLEAN.replace("165,1204.25,drug", "165,1204.25,DRUG"),
    "footer": CLEAN + "Total,1209.75,\n\nSource: the trial office\n",
    "header again": CLEAN.replace("165", "Größe,dose,arm\n165"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved, variant):
    assert facts(saved(VARIANTS[variant])) == facts(FRAME)
    assert facts(FRAME)[1][2][:5] == ("arm", "binary", 0, None, ["placebo", "drug"])


def test_a_late_accent_decides_the_encoding(saved):
    assert facts(saved(("a,b\n" + "1,x\n" * 700_000 + "2,é\n").encode("cp1252")))[1][1][4] == ["x", "é"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("1204.25", "high"), "“dose” is mostly numbers, but data row 3 has “high”"),
        (CLEAN.replace("arm", "dose"), "“dose” is duplicated"),
        ('a,b\n1,"1,200"\n2,"3,400"\n', "decimals or thousands"),
        ("a,b\n1,01/02/2024\n2,03/04/2024\n", "day or the month first"),
        (CLEAN + "180,2\n", "Row 6 has 2 cells"),
        ("1.5,2.5\n3.5,4.5\n", "No row looks like a header"),
        ("a,b\n", "no rows"),
        ("a;b\n1;1.371\n2;950\n", "decimals or thousands"),
        ("a\n" + "1\n2\n3\n-999\n" * 5, "has -999 in 5 rows"),
    ],
)
def test_what_is_ambiguous_is_named(cli, saved, content, words):
    status, _, errors = cli("describe", saved(content))
    assert status == 1
    assert words in errors


def test_the_user_can_overrule(saved):
    path = saved(CLEAN.replace("1204.25", "high"))
    assert facts(path, missing="high")[1][1][1:4] == ("continuous", 2, 2.75)
    assert facts(path, categorical="dose")[1][1][4] == ["2.5", "3", "high"]
    assert facts(saved("а,б\n1,2\n".encode("cp1251")), encoding="cp1251")[1][0][0] == "а"
    assert facts(saved("1.5,2.5\n3.5,4.5\n"), header_row=0)[0] == 2


def test_an_unlabelled_row_of_totals_is_left_out(saved):
    assert facts(saved("who,a,b\nx,1,2\ny,2,2\nz,3,4\nw,4,1\n,10,9\n"))[0] == 4


def test_dates_in_any_spelling_are_days(saved):
    spellings = ("2024-03-15", "15/03/2024", "3/15/2024", "15.03.2024", "15 Mar 2024", "15mar2024")
    assert {facts(saved(f"a,b\n1,{date}\n"))[1][1][3] for date in spellings} == {19797}


def test_other_formats(tmp_path):
    FRAME.to_parquet(tmp_path / "d.parquet")
    rdata.write_rds(tmp_path / "d.rds", FRAME.astype({"arm": object}))
    rdata.write_rda(tmp_path / "d.RData", {"trial": FRAME.astype({"arm": object})})
    with pd.ExcelWriter(tmp_path / "d.xlsx", "openpyxl") as book:
        pd.DataFrame({"Read me": ["See the next sheet"]}).to_excel(book, sheet_name="About", index=False)
        FRAME.to_excel(book, sheet_name="Trial", index=False, startrow=2, startcol=1)
        book.sheets["Trial"]["A1"] = "A title"
    assert all(facts(tmp_path / name) == facts(FRAME) for name in ("d.parquet", "d.rds", "d.RData"))
    assert facts(tmp_path / "d.xlsx", sheet="trial") == facts(FRAME)
    with pytest.raises(DataError, match="“About”, “Trial”"):
        facts(tmp_path / "d.xlsx")


def test_labels_and_declared_missing_codes(tmp_path):
    frame = pd.DataFrame({"smoke": [1.0, 2, 3, 9], "age": [30.5, 41, 52, 63]})
    labels = {
        "column_labels": ["Smoking", "Age"],
        "variable_value_labels": {"smoke": {1: "never", 2: "past", 3: "now"}},
    }
    pyreadstat.write_sav(frame, tmp_path / "d.sav", missing_ranges={"smoke": [9]}, **labels)
    pyreadstat.write_dta(frame.replace(9, np.nan), tmp_path / "d.dta", **labels)
    pyreadstat.write_xport(frame, tmp_path / "d.xpt", column_labels=labels["column_labels"])
    for name in ("d.sav", "d.dta"):
        column = dagstudio.describe(tmp_path / name).columns[0]
        assert (column.label, column.kind, column.levels, column.missing) == (
            "Smoking",
            "categorical",
            ["never", "past", "now"],
            1,
        )
    assert dagstudio.describe(tmp_path / "d.xpt").columns[1].label == "Age"


@pytest.mark.parametrize("name", ["d.xlsx", "d.dta", "d.sav", "d.rds", "d.parquet", "d.sas7bdat"])
def test_a_damaged_file_is_named(saved, name):
    with pytest.raises(DataError, match=name):
        facts(saved(b"PK\x03\x04 not really", name))


def test_binding_forgives_case_and_separators_only_where_that_is_unambiguous():
    model = dagstudio.parse(
        'dag { "Blood pressure" age sex [u] BMI hb [label="Haemoglobin"] x [column=dose] }'
    )
    columns = ["blood_pressure", "Age", "AGE", "sex", "BMI", "bmi", "haemoglobin", "dose", "x"]
    assert binding.bind(model, columns) == {
        "Blood pressure": "blood_pressure",
        "BMI": "BMI",
        "hb": "haemoglobin",
        "x": "dose",
    }


def test_the_link_is_relative_and_never_reaches_for_a_server(tmp_path):
    (tmp_path / "a").mkdir()
    model = replace(dagstudio.parse("a -> b"), data=DataLink(str(tmp_path / "a" / "d.csv")))
    dagstudio.write(model, tmp_path / "a" / "m.dagstudio")
    path = (tmp_path / "a").rename(tmp_path / "b") / "m.dagstudio"
    assert dagstudio.read(path).data.path == str(tmp_path / "b" / "d.csv")
    path.write_text(path.read_text("utf-8").replace('"d.csv"', '"//server/share/d.csv"'))
    assert dagstudio.read(path).data.path == str(tmp_path / "b" / "d.csv")


@pytest.mark.parametrize("negative", ["({})", "{}-"])
def test_negatives_as_accounts_write_them(tmp_path, negative):
    cells = ["3.5", *(negative.format(number) for number in ("1.5", "2.5", "7.5"))]
    (tmp_path / "d.csv").write_text("a,b\n" + "".join(f"{cell},1\n" for cell in cells))
    assert dagstudio.describe(tmp_path / "d.csv").columns[0].mean == -2


def test_a_word_far_down_a_column_of_numbers_is_named(tmp_path):
    (tmp_path / "d.csv").write_text(
        "a,b\n" + "".join(f"{row}.5,1\n" for row in range(1000)) + "lost,1\n2,1\n"
    )
    assert "row 1001 has “lost”" in dagstudio.describe(tmp_path / "d.csv").columns[0].problem
