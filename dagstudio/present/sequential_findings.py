"""The findings of a sequential estimate in words."""

from typing import assert_never

from dagstudio.estimation.sequential import results
from dagstudio.present.words import Words, counted


def sequence_finding_text(finding: results.SequenceDoubt | results.SequenceRemark, words: Words) -> str:
    match finding:
        case results.DroppedOut(counts, aftermath):
            also = f", and on {words.names(aftermath, 6)}" if aftermath else ""
            times = words.listed((f"{count:,} before {words.name(name)}" for name, count in counts), 6)
            return (
                f"{counted(sum(count for _, count in counts), 'row')} dropped out: {times}. They count until then. "
                f"This assumes that dropping out depends only on the exposures and sets recorded so far{also}."
            )
        case results.HeldOnCurve(names):
            return f"The outcome at the given value of {words.names(names)} is read from a fitted curve."
        case results.DosesAtMeans(names):
            return (
                f"The effect per unit of {words.names(names, 6)} is the sum of the average slopes, "
                "each with any later dose at its mean."
            )
        case results.UnlikelyStep(exposure, level, share):
            return (
                f"Poor overlap: of those who had followed the sequence so far, {share:.0%} have under a 1% chance "
                f"of {words.name(exposure)} = {level}."
            )
        case results.FewFollowers(exposure, level, rows):
            return (
                f"Poor overlap: the rows that follow the sequence up to {words.name(exposure)} = {level} are worth "
                f"only {rows:.0f} once weighted, so the interval may be too narrow."
            )
        case results.DecidedDose(exposure):
            return f"Poor overlap: the other variables largely decide {words.name(exposure)}, so the estimate extrapolates."
        case _:
            assert_never(finding)
