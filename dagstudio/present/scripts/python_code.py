"""Python scripts that rebuild the graph and repeat the estimate. Users' text appears only as string literals."""

from collections.abc import Iterator

from dagstudio.graph import FormatError, GraphType
from dagstudio.present.scripts.preparing import python_steps
from dagstudio.present.scripts.recipe import DIFFERS, Recipe, Term, comment
from dagstudio.project import Document

_FAMILIES = {"linear": "Gaussian", "logistic": "Binomial", "poisson": "Poisson"}


def _graph(document: Document) -> Iterator[str]:
    from dagstudio.formats.networks import to_networkx  # Few reports need it, and networkx is slow to import.

    if document.graph.type is not GraphType.DAG:
        raise FormatError("The Python packages take DAGs only. Decide the direction of every edge first.")
    network, roles = to_networkx(Document.of(document.graph)), document.graph.roles
    yield "edges = [\n" + "".join(f"    {edge!r},\n" for edge in network.edges) + "]"
    yield f"nodes = {list(network)!r}"
    yield f"hidden = {[node for node, observed in network.nodes(data='observed') if observed == 'no']!r}"
    yield f"exposures, outcomes = {sorted(roles.exposures)!r}, {sorted(roles.outcomes)!r}"


def _read(recipe: Recipe) -> str:
    path, reading = repr(recipe.path), recipe.reading
    cells = f"\n    header=None, skiprows={recipe.origin.lines_above}, keep_default_na=False"
    if recipe.suffix == ".csv":
        encoding = (reading.encoding or "utf_8").replace("utf_8", "utf-8")
        return (
            f"pd.read_csv({path}, sep={reading.separator or ','!r}, encoding={encoding!r},"
            f"{cells}, names=range({recipe.origin.width}), dtype=str)"
        )
    calls = {
        ".dta": "read_stata({}, convert_categoricals=False)",
        ".parquet": "read_parquet({})",
        ".pq": "read_parquet({})",
    }
    calls |= dict.fromkeys((".sav", ".zsav", ".por"), "read_spss({}, convert_categoricals=False)")
    calls |= dict.fromkeys((".sas7bdat", ".xpt"), "read_sas({}, encoding='infer')")
    if recipe.suffix in calls:
        return "pd." + calls[recipe.suffix].format(path)
    if recipe.suffix == ".rds":
        return f"rdata.read_rds({path}, constructor_dict=classes)"
    if recipe.suffix in (".rdata", ".rda"):
        return (
            f"rdata.read_rda({path}, constructor_dict=classes)[{reading.sheet!r}]"
            if reading.sheet
            else f"next(t for t in rdata.read_rda({path}, constructor_dict=classes).values() if isinstance(t, pd.DataFrame))"
        )
    return f"pd.read_excel({path}, sheet_name={reading.sheet!r}, engine='calamine',{cells}, dtype=object)"


def _column(term: Term) -> str:
    values = f"d[{term.column!r}]"
    text = f"{values}.astype(str)"
    if term.caseless or term.logical:
        text += ".str.lower()"
    if term.logical:
        return (
            f"{text}.isin({['false', '0', '0.0'] if term.one == 0 else ['true', '1', '1.0']!r}).astype(float)"
        )
    if isinstance(term.one, str):
        return f"{text}.eq({term.one.lower() if term.caseless else term.one!r}).astype(float)"
    if term.one is not None:
        return f"{values}.eq({term.one!r}).astype(float)"
    return (
        f"pd.get_dummies({text}, drop_first=True, dtype=float)" if term.factor else f"{values}.astype(float)"
    )


_R_CLASSES = """
import rdata

classes = {
    **rdata.conversion.DEFAULT_CLASS_MAP,
    "integer64": lambda bits, _: np.where(bits.view("int64") == -2**63, np.nan, bits.view("int64")),
}"""
_READ_TEXT = """
def text(place, missing):
    cells = raw.iloc[:, place].astype("string").str.normalize("NFC").str.split().str.join(" ")
    return cells.mask(cells.isin(missing))
"""
_READ_NUMBERS = """
def number(place, missing):
    values = pd.to_numeric(raw.iloc[:, place].map(plain), errors="coerce").astype(float)
    return values.mask(values.isin(missing))
"""
_READ_DATES = """
def days(place, missing):
    cells = text(place, missing)
    layouts = ["ISO8601", *(mark.join(order) for order in (["%d", "%m", "%Y"], ["%m", "%d", "%Y"]) for mark in "/.-"), "mixed"]
    readings = [pd.to_datetime(cells, format=layout, errors="coerce", utc=True) for layout in layouts]
    return (max(readings, key=pd.Series.count) - pd.Timestamp("1970-01-01", tz="UTC")) / pd.Timedelta(days=1)
"""
_PLAIN = """
def plain(cell):
    if not isinstance(cell, str):
        return cell
    cell = re.sub({clutter!r}, "", " ".join(cell.split())).replace(",", ".").replace("−", "-")
    return re.sub(r"^\\((.+)\\)$|^(.+)-$", r"-\\1\\2", cell)
"""


def _data(recipe: Recipe) -> Iterator[str]:
    if recipe.suffix.startswith(".r"):
        yield _R_CLASSES
    yield f"\nraw = {_read(recipe)}"
    if recipe.origin.left_out:
        yield f"raw = raw.drop(index={list(recipe.origin.left_out)!r}, errors='ignore')  # rows that are not data"
    yield ""
    if any(source.is_text for source in recipe.sources):
        yield _READ_TEXT
    if any(source.is_date for source in recipe.sources):
        yield _READ_DATES
    yield _PLAIN.format(clutter=recipe.number_clutter)
    yield _READ_NUMBERS
    yield "\n# Each column by its place in the file, with its missing codes.\nd = pd.DataFrame({"
    for source in recipe.sources:
        yield f"    {source.column!r}: {source.reader}({source.place}, {source.missing!r}),"
    if recipe.steps:
        yield "})"
        yield from python_steps(recipe)
        yield f"d = d.dropna(subset={recipe.used_columns!r})"
    else:
        yield "}).dropna()"
    yield f"x = {_column(recipe.exposure)}.to_numpy()\ny = {_column(recipe.outcome)}.to_numpy()"


def _estimate(recipe: Recipe | str) -> Iterator[str]:
    if isinstance(recipe, str):
        yield "\n" + comment(recipe)
        return
    yield ""
    yield from recipe.claim
    yield from _data(recipe)
    yield f"w = d[{recipe.weights!r}].to_numpy(float)" if recipe.weights else "w = np.ones(len(d))"
    terms = [
        text
        for term in recipe.covariates
        for text in (_column(term), *[f"{_column(term)} ** 2"] * term.squared)
    ]
    yield "Z = np.column_stack([\n    np.ones(len(d)),\n" + "".join(f"    {text},\n" for text in terms) + "])"
    family = f"sm.families.{_FAMILIES[recipe.family]}()"
    if recipe.method == "iv":
        yield f"moved = sm.WLS(x, np.column_stack([Z, {', '.join(map(_column, recipe.instruments))}]), w).fit().fittedvalues"
        yield "effect = sm.WLS(y, np.column_stack([Z, moved]), w).fit().params[-1]"
    elif recipe.method == "regression":
        yield f"model = sm.GLM(y, np.column_stack([Z, x]), {family}, var_weights=w).fit()"
        yield "\n\ndef mean_at(value):\n    return np.average(model.predict(np.column_stack([Z, 0 * x + value])), weights=w)\n\n"
        yield (
            "effect = mean_at(1) - mean_at(0)"
            if recipe.exposure.one is not None
            else "step = x.std() / 100\neffect = (mean_at(x + step) - mean_at(x - step)) / (2 * step)"
        )
    else:
        yield "p = sm.GLM(x, Z, sm.families.Binomial(), var_weights=w).fit().predict(Z)"
        yield "\n\ndef mean_at(value):\n    own = x == value\n    inverse = own / (p if value else 1 - p)"
        if recipe.method == "ipw":
            yield "    return np.average(y, weights=w * inverse)\n\n"
        else:
            yield f"    m = sm.GLM(y[own], Z[own], {family}, var_weights=w[own]).fit().predict(Z)"
            yield "    return np.average(m + inverse * (y - m), weights=w)\n\n"
        yield "effect = mean_at(1) - mean_at(0)"
    yield f"print({recipe.title + ':'!r}, effect)  # DAG Studio: {recipe.estimate:.7g}"
    yield f'if not np.isclose(effect, {recipe.estimate:.7g}, 1e-4):\n    print("{DIFFERS}")'


_IMPORTS = "import re\nimport numpy as np\nimport pandas as pd\nimport statsmodels.api as sm"
_NETWORK = "graph = nx.DiGraph(edges)\ngraph.add_nodes_from(nodes)"


def statsmodels_script(document: Document, recipe: Recipe | str) -> Iterator[str]:
    yield from (f"import networkx as nx\n{_IMPORTS}\n", *_graph(document), _NETWORK, *_estimate(recipe))


def pgmpy_script(document: Document, recipe: Recipe | str) -> Iterator[str]:
    yield from (
        f"{_IMPORTS}\nfrom pgmpy.base import DAG\nfrom pgmpy.identification import Adjustment\n",
        *_graph(document),
    )
    yield "graph = DAG(edges, latents=set(hidden), exposures=set(exposures), outcomes=set(outcomes))\ngraph.add_nodes_from(nodes)"
    if all(document.graph.roles[:2]) and document.question.estimand.effect == "total":
        yield 'solved, found = Adjustment(variant="minimal").identify(graph)'
        yield 'print(sorted(solved.get_role("adjustment")) if found else "No adjustment set")'
    yield from _estimate(recipe)


def dowhy_script(document: Document, recipe: Recipe | str) -> Iterator[str]:
    yield from (
        f"import networkx as nx\n{_IMPORTS}\nfrom dowhy import CausalModel\n",
        *_graph(document),
        _NETWORK,
    )
    if isinstance(recipe, str):
        yield "data = pd.DataFrame({name: [0.0, 1.0] for name in nodes if name not in hidden})  # only the names are used"
    else:
        yield from _estimate(recipe)
        others = (
            f"{t.variable!r}: d[{t.column!r}]{'.astype(str)' * t.factor}.to_numpy()"
            for t in (*recipe.covariates, *recipe.instruments)
        )
        yield f"\ndata = pd.DataFrame({{exposures[0]: x, outcomes[0]: y, {', '.join(others)}}})"
    yield "causal_model = CausalModel(data, exposures, outcomes, graph=graph)"
    yield "estimand = causal_model.identify_effect(proceed_when_unidentifiable=True)\nprint(estimand.get_backdoor_variables())"
    if isinstance(recipe, str):
        yield comment(recipe)
    elif (
        (recipe.method, recipe.family) == ("regression", "linear")
        and not recipe.weights
        and len({term.variable for term in recipe.covariates}) == len(recipe.covariates)
        and not any(t.squared for t in recipe.covariates)
    ):
        yield f"estimand.set_backdoor_variables({[term.variable for term in recipe.covariates]!r})"
        yield 'print(causal_model.estimate_effect(estimand, "backdoor.linear_regression", effect_modifiers=[]).value)'
    else:
        yield "# DoWhy has no estimator with just these settings, so the number above is by statsmodels."
