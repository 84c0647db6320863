"""R scripts that rebuild the graph and repeat the estimate."""

from collections.abc import Iterator

from dagstudio.drawing.placement import placed
from dagstudio.formats import dagitty
from dagstudio.formats.ggdag import r_string
from dagstudio.present.scripts.preparing import r_steps
from dagstudio.present.scripts.recipe import DIFFERS, Recipe, Term, comment
from dagstudio.project import Document, arrange, edits
from dagstudio.project.question import is_mediated

_READERS = {
    ".dta": "haven::read_dta",
    ".sav": "haven::read_sav",
    ".zsav": "haven::read_sav",
    ".por": "haven::read_por",
}
_READERS |= {
    ".sas7bdat": "haven::read_sas",
    ".xpt": "haven::read_xpt",
    ".rds": "readRDS",
    ".parquet": "arrow::read_parquet",
    ".pq": "arrow::read_parquet",
}
_ENCODINGS = {"utf_8": "UTF-8-BOM", "utf_16": "UTF-16", None: "UTF-8"}
_FAMILIES = {"linear": "gaussian", "logistic": "quasibinomial", "poisson": "quasipoisson"}


def _graph(document: Document) -> str:
    document = placed(document)
    bare = edits.update_diagram(Document.of(document.graph), scale=document.diagram.scale)
    text = dagitty.write(arrange.place(bare, {name: document.position(name) for name in document.nodes}))
    return "g <- dagitty::dagitty('" + text.rstrip().replace("\\", "\\\\").replace("'", "\\'") + "')"


def _has_sets(document: Document) -> bool:
    """dagitty has none for natural and interventional effects."""
    return all(document.graph.roles[:2]) and not is_mediated(document.question.estimand.effect)


def dagitty_script(document: Document, recipe: Recipe | str) -> Iterator[str]:
    yield _graph(document)
    if _has_sets(document):
        yield f'print(dagitty::adjustmentSets(g, effect = "{document.question.estimand.effect}"))'
    yield from _estimate(recipe)


def ggdag_script(document: Document, recipe: Recipe | str) -> Iterator[str]:
    yield _graph(document)
    yield "figure <- ggdag::ggdag_status(g) + ggplot2::scale_y_reverse() + ggdag::theme_dag()"
    yield "print(figure)"
    if _has_sets(document):
        yield f'print(unique(ggdag::dag_adjustment_sets(g, effect = "{document.question.estimand.effect}")$data$set))'
    yield from _estimate(recipe)


def _read(recipe: Recipe) -> str:
    path, reading = r_string(recipe.path), recipe.reading
    skip = recipe.origin.lines_above
    if recipe.suffix == ".csv":
        encoding = _ENCODINGS.get(reading.encoding, reading.encoding or "")
        return (
            f"read.csv({path},\n  sep = {r_string(reading.separator or ',')}, fileEncoding = {r_string(encoding)}, "
            f"header = FALSE, skip = {skip},\n"
            f'  col.names = seq_len({recipe.origin.width}), colClasses = "character", na.strings = character())'
        )
    if recipe.suffix in (".rdata", ".rda"):
        chosen = (
            f"objects[[{r_string(reading.sheet)}]]"
            if reading.sheet
            else "Filter(is.data.frame, objects)[[1]]"
        )
        return f"local({{ objects <- mget(load({path})); {chosen} }})"
    if recipe.suffix in _READERS:
        return f"{_READERS[recipe.suffix]}({path})"
    return (
        f'readxl::read_excel({path}, sheet = {r_string(reading.sheet or "")}, col_names = FALSE, col_types = "list",\n'
        f"  range = readxl::cell_limits(c({skip + 1}, 1), c(NA, NA)))"
    )


_READ_TEXT = r"""text <- function(place, missing) {
  cells <- trimws(gsub("[[:space:]\u00a0]+", " ", as.character(unlist(raw[[place]]))))
  replace(cells, cells %in% missing, NA)
}"""
_READ_DATES = """days <- function(place, missing) {
  if (is.list(raw[[place]])) raw[[place]] <- vapply(raw[[place]], as.character, "")
  cells <- gsub("[-./ ]+", "-", sub("([0-9])T([0-9])", "\\\\1 \\\\2", text(place, missing)))
  year_first <- any(grepl("^[0-9]{4}", cells))
  layouts <- if (year_first) "%Y-%m-%d" else c("%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d%b%Y", "%b-%d,-%Y")
  readings <- lapply(layouts, function(layout) {
    at <- function(time) as.numeric(as.POSIXct(cells, "UTC", format = paste0(layout, time))) / 86400
    Reduce(function(a, b) ifelse(is.na(a), b, a), lapply(c("-%H:%M:%OS", "-%H:%M", ""), at))
  })
  readings[[which.min(vapply(readings, function(values) sum(is.na(values)), 0))]]
}"""
_READ_NUMBERS = r"""plain <- function(cells) {
  if (is.list(cells)) return(vapply(cells, plain, 0))
  if (inherits(cells, "integer64")) return(bit64::as.double.integer64(cells))
  if (!is.character(cells)) return(as.numeric(cells))
  cells <- chartr(",\u2212", ".-", gsub(CLUTTER, "", gsub("\u00a0", "", cells)))
  suppressWarnings(as.numeric(sub("^[(](.+)[)]$|^(.+)-$", "-\\1\\2", cells)))
}
number <- function(place, missing) {
  values <- plain(raw[[place]])
  replace(values, values %in% missing, NA)
}"""


def _data(recipe: Recipe) -> Iterator[str]:
    yield f"raw <- {_read(recipe)}"
    if recipe.origin.left_out:
        rows = ", ".join(str(row + 1) for row in recipe.origin.left_out)
        yield f"raw <- raw[-c({rows}), ]  # rows that are not data"
    if any(source.is_text for source in recipe.sources):
        yield _READ_TEXT
    if any(source.is_date for source in recipe.sources):
        yield _READ_DATES
    # Escapes keep the currency signs whole in any locale.
    clutter = r_string(recipe.number_clutter).replace("€", r"\u20ac").replace("£", r"\u00a3")
    yield _READ_NUMBERS.replace("CLUTTER", clutter)
    yield "# Each column by its place in the file, with its missing codes."
    yield "columns <- list()"
    for source in recipe.sources:
        codes = ", ".join(r_string(code) if isinstance(code, str) else repr(code) for code in source.missing)
        yield f"columns[[{r_string(source.column)}]] <- {source.reader}({source.place + 1}, c({codes}))"
    if recipe.steps:
        yield from r_steps(recipe)


def _column(term: Term) -> str:
    values = f"columns[[{r_string(term.column)}]]"
    if term.caseless:
        values = f"tolower({values})"
    elif term.logical:
        values = f"as.logical({values})"
    if isinstance(term.one, str):
        return f"as.numeric({values} == {r_string(term.one.lower() if term.caseless else term.one)})"
    if term.one is not None:
        return f"as.numeric({values} == {term.one:.17g})"
    return f"factor({values})" if term.factor else f"as.numeric({values})"


def _estimate(recipe: Recipe | str) -> Iterator[str]:
    yield ""
    if isinstance(recipe, str):
        yield comment(recipe)
        return
    yield from recipe.claim
    yield from _data(recipe)
    weights = f"columns[[{r_string(recipe.weights)}]]" if recipe.weights else "1"
    yield (
        "d <- na.omit(data.frame(\n"
        + "".join(f"  {term.symbol} = {_column(term)},\n" for term in recipe.terms)
        + f"  w = {weights}\n))"
    )
    others = (
        " + ".join(term.symbol + f" + I({term.symbol}^2)" * term.squared for term in recipe.covariates) or "1"
    )
    family = _FAMILIES[recipe.family]
    if recipe.method == "iv":
        yield f"d$moved <- fitted(lm(x ~ {' + '.join(term.symbol for term in recipe.instruments)} + {others}, d, weights = w))"
        yield f'effect <- coef(lm(y ~ moved + {others}, d, weights = w))[["moved"]]'
    elif recipe.method == "regression":
        yield f"model <- glm(y ~ x + {others}, {family}, d, weights = w)"
        yield 'mean_at <- function(value) weighted.mean(predict(model, replace(d, "x", list(value)), type = "response"), d$w)'
        yield (
            "effect <- mean_at(1) - mean_at(0)"
            if recipe.exposure.one is not None
            else "step <- sd(d$x) / 100\neffect <- (mean_at(d$x + step) - mean_at(d$x - step)) / (2 * step)"
        )
    else:
        yield f"p <- fitted(glm(x ~ {others}, quasibinomial, d, weights = w))"
        yield "mean_at <- function(value) {\n  inverse <- (d$x == value) / (if (value == 1) p else 1 - p)"
        if recipe.method == "ipw":
            yield "  weighted.mean(d$y, d$w * inverse)"
        else:
            yield f'  m <- predict(glm(y ~ {others}, {family}, d[d$x == value, ], weights = w), d, type = "response")'
            yield "  weighted.mean(m + inverse * (d$y - m), d$w)"
        yield "}\neffect <- mean_at(1) - mean_at(0)"
    yield f'cat("{recipe.title}:", effect, "\\n")  # DAG Studio: {recipe.estimate:.7g}'
    yield f'if (!isTRUE(all.equal(effect, {recipe.estimate:.7g}, 1e-4))) warning("{DIFFERS}")'
