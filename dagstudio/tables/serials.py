"""Dates that a spreadsheet saved as its own count of days. Only the user can say that a number is one."""

import re

import numpy as np

from dagstudio.tables.table import Column

EXCEL_ORIGIN = "1899-12-30"
_USUAL = (15_000, 60_000)  # 1941 to 2064
_DATE_WORD = re.compile(
    r"(?<![a-z])(dt|dob|dod|born|datum|fecha)(?![a-z])|(?<!candi)(?<!man)(?<!vali)date(?![a-z])|^date"
)


def may_be_serials(column: Column) -> bool:
    if column.is_date or column.is_text or column.value_labels:
        return False
    present = column.values[~np.isnan(column.values)]
    return bool(len(present) and present.min() >= 0 and _USUAL[0] <= np.median(present) <= _USUAL[1])


def advice(name: str) -> str:
    spelt = name if name.isidentifier() else "`" + name.replace("`", "``") + "`"
    return f"If they are Excel's day numbers, excel_date({spelt}) makes dates of them."


def serial_note(column: Column) -> str | None:
    """For a column that is named as a date."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name).lower()
    if not _DATE_WORD.search(words) or not may_be_serials(column):
        return None
    return f"“{column.name}” holds numbers such as {np.nanmax(column.values):.0f}, not dates. {advice(column.name)}"
