"""Writes the files of a made-up cohort study, with a question for each kind of estimate."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import dagstudio
from benchmarks.measure import with_question
from benchmarks.sweep.names import (
    DEATH,
    EXERCISE,
    HIDDEN,
    INSTRUMENT,
    MEDIATOR,
    OUTCOME,
    QUESTIONS,
    RELAPSE,
    SECOND_TREATMENT,
    SEX,
    TREATMENT,
    Case,
)
from dagstudio.drawing.placement import placed
from dagstudio.graph import Edge, Graph, Kind, Roles
from dagstudio.project import Document, edits, groups, mechanisms
from dagstudio.project.question import Estimand, EstimateSettings, StudyQuestion
from dagstudio.project.settings import revised

_CORE = {
    TREATMENT: (MEDIATOR, SECOND_TREATMENT, OUTCOME, DEATH),
    MEDIATOR: (SECOND_TREATMENT, OUTCOME),
    SECOND_TREATMENT: (OUTCOME,),
    SEX: (TREATMENT, OUTCOME),
    INSTRUMENT: (EXERCISE,),
    HIDDEN: (EXERCISE, RELAPSE),
    EXERCISE: (RELAPSE,),
}
_TOPICS = ("Household_income", "Comorbidity_score", "Smoking_history", "Kidney_function", "Access_to_care")


def _diagram(variables: int) -> tuple[Document, list[str]]:
    """Also its confounders, which are a fifth of the variables up to 25. A third of the covariates are binary."""
    rng = random.Random(1)
    arrows = {(cause, effect) for cause, effects in _CORE.items() for effect in effects}
    count = variables - len({name for arrow in arrows for name in arrow})
    covariates = [f"{_TOPICS[place % 5]}_at_visit_{place // 5 + 1}" for place in range(count)]
    for place in range(2, count):
        arrows |= {(cause, covariates[place]) for cause in rng.sample(covariates[:place], 1 + place % 2)}
    confounders = rng.sample(covariates, min(variables // 5, 25))
    confounding = [
        Edge(one, Kind.DIRECTED, end) for one in confounders for end in (TREATMENT, OUTCOME, DEATH)
    ]
    edges = [Edge(cause, Kind.DIRECTED, effect) for cause, effect in sorted(arrows)] + confounding
    names = {name for edge in edges for name in edge[::2]} | set(covariates)
    document = Document.of(Graph.of(names, edges).with_roles(Roles(latent=frozenset([HIDDEN]))))
    document = edits.update_edges(
        document, confounding, coefficient=0.1
    )  # Stronger ones would ruin the overlap.
    binary = [TREATMENT, SECOND_TREATMENT, SEX, INSTRUMENT, EXERCISE, RELAPSE, *covariates[::3]]
    document = edits.update_variables(document, binary, family="binary")
    document = edits.update_variables(document, [DEATH], family="event")
    for topic in _TOPICS[:3]:
        document = groups.assign(document, [name for name in covariates if topic in name][:4], topic)
    return document, sorted([*confounders, SEX])


def _questions(confounders: list[str]) -> tuple[StudyQuestion, ...]:
    def asking(outcome: str = OUTCOME, **estimand: object) -> StudyQuestion:
        return StudyQuestion(
            exposures=(TREATMENT,),
            outcomes=(outcome,),
            adjusted=tuple(confounders),
            estimand=Estimand(**estimand),
        )

    confounded = StudyQuestion(exposures=(EXERCISE,), outcomes=(RELAPSE,))
    asked = (
        asking(),
        asking(by=SEX),
        asking(DEATH, time=mechanisms.time_column(DEATH)),
        asking(effect="natural-indirect", mediator=(MEDIATOR,)),
        StudyQuestion(exposures=(TREATMENT, SECOND_TREATMENT), outcomes=(OUTCOME,)),
        confounded,
        revised(confounded, settings=EstimateSettings(bounds=True)),
    )
    return tuple(
        revised(question, name=name, reported=name == QUESTIONS[0])
        for name, question in zip(QUESTIONS, asked, strict=True)
    )


def _write_diagrams(document: Document, case: Case) -> None:
    case.folder.mkdir()
    dagstudio.write(Document.of(document.graph), case.unplaced)
    dagstudio.write(document := placed(document), case.project)
    dagstudio.write(edits.remove(document, edges=set(document.graph.edges[::12])), case.other_version)


def _write_table(frame: pd.DataFrame, path: Path) -> None:
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame, preserve_index=False), path)  # pandas is far slower


def made_up(variables: int, rows: int, folder: Path, data_only: bool = False) -> Case:
    case = Case(folder, rows, data_only)
    document, confounders = _diagram(variables)
    document = replace(document, questions=_questions(confounders))
    _write_diagrams(document, case)
    if not rows:
        return case
    frame = dagstudio.simulate(document, rows).round(4)
    _write_table(frame, case.data)
    rng = np.random.default_rng(1)
    for name in confounders[:3]:
        frame[name] = frame[name].mask(rng.random(rows) < 0.1)
    _write_table(frame, case.data_with_gaps)
    return case


def from_file(path: Path, folder: Path) -> Case:
    document = dagstudio.read(path)
    if not (document.graph.roles.exposures and document.graph.roles.outcomes):
        document = edits.with_roles(document, with_question(document.graph).roles)
    _write_diagrams(document, case := Case(folder))
    return case
