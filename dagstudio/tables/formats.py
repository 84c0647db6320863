"""The data formats that can be read: title, extensions, and the reader in this package."""

DATA_FORMATS = {
    "Text tables": ((".csv", ".tsv", ".tab", ".txt", ".dat"), "delimited:read"),
    "Spreadsheets": ((".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), "binary_files:read_spreadsheet"),
    "Stata": ((".dta",), "binary_files:read_labelled"),
    "SPSS": ((".sav", ".zsav", ".por"), "binary_files:read_labelled"),
    "SAS": ((".sas7bdat", ".xpt"), "binary_files:read_labelled"),
    "R": ((".rds", ".rdata", ".rda"), "r_files:read"),
    "Parquet": ((".parquet", ".pq"), "binary_files:read_parquet"),
}
READERS = {extension: reader for extensions, reader in DATA_FORMATS.values() for extension in extensions}
