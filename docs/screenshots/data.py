from dagstudio.ui.files import examples
from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.drop(examples()[0].with_name("cohort.csv"))
    reader.row("3,000 rows, 60 columns")
    reader.picture("data")
    reader.act("999", "It is missing")
    reader.settle()
