"""What a question asks for beyond the defaults."""

from dagstudio.project.question import Estimand, EstimateSettings, StudyQuestion


def changed_settings(question: StudyQuestion) -> dict[str, object]:
    records = ((question.estimand, Estimand()), (question.settings, EstimateSettings()))
    return {
        key: getattr(own, key)
        for own, usual in records
        for key in own.__struct_fields__
        if getattr(own, key) != getattr(usual, key)
    }
