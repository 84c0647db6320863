"""`dagstudio estimate`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import get_args

from dagstudio.api.estimating import estimate
from dagstudio.cli.data_options import add_model_and_data, assignments, chosen, progress_line, table_from
from dagstudio.cli.options import add_effect, add_json, add_roles, print_json, print_rows, read_model, warn
from dagstudio.estimation.plan import Biased
from dagstudio.estimation.survival.spotting import UnheededTime
from dagstudio.estimation.table import ESTIMATORS
from dagstudio.graph import QuestionError
from dagstudio.present.bounds import OnlyBounds, bounds_rows
from dagstudio.present.estimates import no_bound_text, refutation_rows, result_rows, sensitivity_rows
from dagstudio.present.follow_up import options_for, unheeded_text
from dagstudio.present.rows import Row
from dagstudio.present.words import Words
from dagstudio.project.question import Estimand, EstimateSettings, Family, Form, Monotonic


def configure(parser: ArgumentParser) -> None:
    add_model_and_data(parser)
    add_roles(parser)
    add = parser.add_argument
    methods = "; ".join(f"{row.name}: {row.phrase} ({row.citation})" for row in ESTIMATORS.values())
    add("--method", choices=ESTIMATORS, help=f"by default, the graph decides. {methods}".replace("%", "%%"))
    add("--instrument", action="append", metavar="V")
    add_effect(parser)
    add(
        "--hold",
        action="append",
        metavar="V=VALUE",
        help="hold a mediator fixed, for the controlled direct effect",
    )
    add(
        "--sequence",
        action="append",
        metavar="V=LEVEL",
        help="an exposure's level in the sequence of interest; binary exposures are otherwise always on",
    )
    add(
        "--against",
        action="append",
        metavar="V=LEVEL",
        help="the same for the sequence that it is compared with, in which they are otherwise never on",
    )
    add("--target", choices=["all", "treated", "overlap"], help="whom the effect is averaged over")
    add("--reference", metavar="LEVEL", help="the exposure's level that the others are compared with")
    add("--event", metavar="LEVEL", help="the level of a binary outcome whose risk is estimated")
    add("--time", metavar="COLUMN", help="when follow-up ended; the outcome says how it ended")
    add("--entry", metavar="COLUMN", help="when follow-up began, if --time is a date or an age")
    add("--status", metavar="COLUMN", help="how follow-up ended, if the outcome's own column is the time")
    add("--censored", metavar="LEVEL", help="the level for no event; any third level is a competing event")
    add("--horizon", type=float, metavar="T", help="the time by which the risk is estimated")
    add("--untimed", action="store_true", default=None, help="the outcome only looks like a time to an event")
    add("--by", metavar="V", help="also give the effect in each subgroup")
    add("--form", choices=get_args(Form), help="how continuous covariates enter (default linear)")
    add("--family", choices=get_args(Family), help="of the outcome model; logistic for a binary outcome")
    add("--interactions", action="store_true", default=None, help="let the effect differ with the covariates")
    add("--weights", metavar="COLUMN", help="survey weights")
    add("--cluster", metavar="COLUMN", help='by default, an identifier that repeats; "" for none')
    add("--complete-cases", action="store_true", default=None, help="leave out the rows that have gaps")
    add("--seed", type=int, metavar="S")
    add(
        "--bootstrap",
        type=int,
        metavar="N",
        help="resamples for a formula's interval (default 200; 0 for none)",
    )
    add(
        "--bounds",
        action=BooleanOptionalAction,
        help="what the data say of a discrete effect that is not identified",
    )
    add(
        "--monotonic", choices=get_args(Monotonic), help="for bounds: the exposure moves nobody the other way"
    )
    add(
        "--no-defiers",
        action="store_true",
        default=None,
        help="for bounds: the instrument moves nobody's exposure the other way",
    )
    add("--allow-biased", action="store_true", help="estimate with a set that the graph calls biased")
    add(
        "--no-second-opinion",
        dest="second_opinion",
        action="store_false",
        help="do not set a named method against the flexible estimate",
    )
    add("--refute", action="store_true", help="try a placebo, a random common cause and subsets")
    add("--sensitivity", action="store_true", help="how strong hidden confounding would have to be")
    add("--benchmark", metavar="V", help="the covariate that sensitivity is compared with")
    add_json(parser)


def run(options: Namespace) -> None:
    model, words = read_model(options), Words()
    table = table_from(options, model, warn_of_selection=False)  # The result has that warning.
    settings = chosen(
        options,
        *Estimand.__struct_fields__,
        *EstimateSettings.__struct_fields__,
        "exposure",
        "outcome",
        "adjust",
        "allow_biased",
        "second_opinion",
        "refute",
        "sensitivity",
    )
    settings |= {key: assignments(getattr(options, key)) for key in ("hold", "sequence", "against")}
    try:
        with progress_line():
            result = estimate(model, table, **settings)
    except Biased as refusal:
        raise QuestionError(
            f"{refusal} Choose a valid set with --adjust, or insist with --allow-biased."
        ) from None
    except UnheededTime as refusal:
        raise QuestionError(f"{unheeded_text(refusal.found)} {options_for(refusal.found)}") from None
    if isinstance(result, OnlyBounds):
        _print_bounds(result, options.json)
        return
    if options.json:
        for note in filter(
            None, [result.biased, *result.warnings, *(result.bounding.warnings if result.bounding else ())]
        ):
            warn(note)
        if result.sensitivity and result.sensitivity.impossible:
            warn(no_bound_text(result.sensitivity, words))
        print_json(result)
        return
    print_rows(result_rows(result, words))
    print_rows(refutation_rows(result.refutations, result.std_error))
    if result.sensitivity:
        print_rows(sensitivity_rows(result.sensitivity, words))
    if result.bounding:
        print_rows(bounds_rows(result.bounding))


def _print_bounds(result: OnlyBounds, as_json: bool) -> None:
    if as_json:
        for warning in result.warnings:
            warn(warning)
        print_json(result)
    else:
        print_rows([*bounds_rows(result.bounding), Row("", result.reason)])
