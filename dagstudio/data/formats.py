"""The data formats that can be read: title, extensions, and the reader in this package."""

DATA_FORMATS = {
    "Text tables": ((".csv", ".tsv", ".tab", ".txt", ".dat"), "delimited:read"),
    "Spreadsheets": ((".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"), "packages:read_spreadsheet"),
    "Stata": ((".dta",), "packages:read_labelled"),
    "SPSS": ((".sav", ".zsav", ".por"), "packages:read_labelled"),
    "SAS": ((".sas7bdat", ".xpt"), "packages:read_labelled"),
    "R": ((".rds", ".rdata", ".rda"), "r_files:read"),
    "Parquet": ((".parquet", ".pq"), "packages:read_parquet"),
}
READERS = {extension: reader for extensions, reader in DATA_FORMATS.values() for extension in extensions}
