"""python -m docs.cohort FILE [--seed N] [--rows N]

Writes the simulated cohort of the page on discovery, and prints the true effect of the exercise programme on
systolic blood pressure at 24 months. Seed 1 gives resources/examples/cohort.csv. The people are invented.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

EXPOSURE, OUTCOME = "joined_exercise_programme", "systolic_pressure_24_months"
_WORDS = {
    "sex": ("female", "male"),
    "ethnic_group": ("White", "South Asian", "Black", "Other"),
    "highest_qualification": ("None", "School", "College", "Degree"),
    "employment_status": ("Employed", "Unemployed", "Retired"),
    "smoking_status": ("Never", "Former", "Current"),
    "season_of_enrolment": ("Winter", "Spring", "Summer", "Autumn"),
}
_YES_OR_NO = ("lives_alone", "owns_a_car", "family_history_of_hypertension", "diabetes_diagnosis", EXPOSURE)


class Cohort:
    """Each column is made from those before it. Reading a column records it as a cause of the next one."""

    def __init__(self, rows: int, seed: int, programme: bool | None = None) -> None:
        self.rows, self._random = rows, np.random.default_rng(seed)
        self.columns: dict[str, np.ndarray] = {}
        self.arrows: set[tuple[str, str]] = set()
        self._causes: set[str] = set()
        self._background()
        self._baseline()
        self._programme(programme)
        self._follow_up()

    def __getitem__(self, name: str) -> np.ndarray:
        self._causes.add(name)
        return self.columns[name]

    def __setitem__(self, name: str, values: np.ndarray) -> None:
        self.arrows.update((cause, name) for cause in self._causes)
        self.columns[name], self._causes = np.asarray(values, float), set()

    def z(self, name: str) -> np.ndarray:
        return (self[name] - self[name].mean()) / self[name].std()

    def normal(self, mean, spread: float, digits: int = 1) -> np.ndarray:
        return np.round(mean + spread * self._random.normal(size=self.rows), digits)

    def skewed(self, median: float, shift, spread: float, digits: int = 1) -> np.ndarray:
        return np.round(median * np.exp(self.normal(shift, spread, 6)), digits)

    def event(self, log_odds) -> np.ndarray:
        return self._random.logistic(size=self.rows) < log_odds

    def level(self, shift, *cuts: float) -> np.ndarray:
        return np.digitize(shift + self._random.logistic(size=self.rows), cuts)

    def count(self, log_mean) -> np.ndarray:
        return self._random.poisson(np.exp(log_mean), self.rows)

    def _background(self) -> None:
        c, z = self, self.z
        c["age_at_enrolment"] = self._random.integers(40, 80, self.rows)
        c["sex"] = c.event(0)
        c["ethnic_group"] = c.level(0, 0.8, 1.7, 2.8)
        c["family_history_of_hypertension"] = c.event(-0.8 + 0.9 * (c["ethnic_group"] == 2))
        c["height_cm"] = c.normal(162 + 13 * c["sex"] - 1.5 * z("age_at_enrolment"), 6, 0)
        c["highest_qualification"] = c.level(-0.6 * z("age_at_enrolment"), -1.5, 0, 1.2)
        c["clinic_code"] = 101 + self._random.integers(0, 12, self.rows)
        poverty = np.array([3, -6, 8, 0, -9, 5, -2, 10, -5, 1, -8, 4])[c["clinic_code"].astype(int) - 101]
        c["area_deprivation_score"] = c.skewed(20, poverty / 25 - 0.15 * z("highest_qualification"), 0.4)
        is_retired = c.event((c["age_at_enrolment"] - 65) / 2)
        c["employment_status"] = np.where(is_retired, 2, c.event(-1.8 + 0.7 * z("area_deprivation_score")))
        earning = 0.25 * z("highest_qualification") - 0.45 * (c["employment_status"] > 0)
        c["household_income"] = c.skewed(36_000, earning, 0.45, -2)
        c["lives_alone"] = c.event(-1.2 + 0.5 * z("age_at_enrolment"))
        c["owns_a_car"] = c.event(1 + 1.3 * np.log(c["household_income"] / 30_000) - 0.8 * c["lives_alone"])
        c["distance_to_leisure_centre_km"] = c.skewed(3, 0, 0.7)
        c["season_of_enrolment"] = self._random.integers(0, 4, self.rows)

    def _baseline(self) -> None:
        c, z, age, poor = self, self.z, "age_at_enrolment", "area_deprivation_score"
        c["smoking_status"] = c.level(0.5 * z(poor) + 0.5 * c["sex"], 0.3, 1.7)
        c["cigarettes_per_day"] = (c["smoking_status"] == 2) * (1 + c.count(2.4))
        c["alcohol_units_per_week"] = c.event(0.5 + 0.6 * c["sex"]) * c.skewed(9, 0.4 * c["sex"], 0.7, 0)
        c["fruit_and_vegetable_portions"] = c.count(1.2 + 0.22 * z("highest_qualification"))
        c["salt_intake_g_per_day"] = c.normal(8 + c["sex"] - 0.5 * z("fruit_and_vegetable_portions"), 1.6)
        c["daily_steps_baseline"] = c.skewed(6000, -0.15 * z(age) - 0.18 * c["owns_a_car"], 0.35, -1)
        weight = 0.04 * z(poor) - 0.05 * z("daily_steps_baseline") - 0.03 * z(age) ** 2
        c["body_mass_index_baseline"] = c.skewed(29, weight, 0.13)
        bmi = "body_mass_index_baseline"
        c["waist_circumference_cm"] = c.normal(90 + 9 * z(bmi) + 9 * c["sex"], 6, 0)
        c["diabetes_diagnosis"] = c.event(-2.2 + 0.7 * z(bmi) + 0.5 * z(age) + (c["ethnic_group"] == 1))
        c["hba1c_baseline"] = c.skewed(37, 0.35 * c["diabetes_diagnosis"] + 0.03 * z(bmi), 0.1, 0)
        c["ldl_cholesterol"] = c.normal(3.4 - 0.2 * z("fruit_and_vegetable_portions"), 0.8)
        c["hdl_cholesterol"] = c.normal(1.6 - 0.25 * c["sex"] - 0.1 * z(bmi), 0.25, 2)
        c["triglycerides"] = c.skewed(1.5, 0.2 * z(bmi) + 0.12 * z("alcohol_units_per_week"), 0.4, 2)
        c["c_reactive_protein"] = c.skewed(2, 0.35 * z(bmi) + 0.25 * z("cigarettes_per_day"), 0.8)
        c["kidney_function_egfr"] = c.normal(85 - 9 * z(age) - 8 * c["diabetes_diagnosis"], 12, 0)
        c["vitamin_d"] = c.skewed(50, 0.3 * (c["season_of_enrolment"] == 2), 0.35, 0)
        lungs = 0.4 * z("height_cm") - 0.3 * z(age) - 0.15 * z("cigarettes_per_day")
        c["lung_function_fev1"] = c.normal(3 + lungs, 0.4, 2)
        c["resting_heart_rate"] = c.normal(72 - 3 * z("daily_steps_baseline"), 9, 0)
        pressure = 6 * z(age) + 6 * np.tanh(z(bmi)) + 3 * z("salt_intake_g_per_day")
        c["systolic_pressure_baseline"] = c.normal(
            136 + pressure + 6 * c["family_history_of_hypertension"], 11, 0
        )
        systolic = "systolic_pressure_baseline"
        c["diastolic_pressure_baseline"] = c.normal(83 + 6 * z(systolic), 7, 0)
        c["blood_pressure_medicines"] = np.minimum(c.count(-0.6 + 0.55 * z(systolic)), 4)
        c["knee_pain_score"] = np.minimum(c.event(-0.3 + 0.6 * z(bmi)) * (1 + c.count(1 + 0.2 * z(age))), 10)
        c["depression_score_baseline"] = c.count(
            c.normal(1.3 + 0.2 * z(poor) + 0.4 * c["lives_alone"], 0.4, 6)
        )
        c["hours_of_sleep"] = c.normal(7 - 0.35 * z("depression_score_baseline"), 1)
        unwell = 0.6 * z("depression_score_baseline") + 0.5 * z("knee_pain_score")
        c["self_rated_health"] = 1 + c.level(-unwell, -2.5, -1, 0.7, 2.3)
        c["gp_visits_last_year"] = c.count(1 - 0.25 * z("self_rated_health") + 0.5 * c["diabetes_diagnosis"])

    def _programme(self, assigned: bool | None) -> None:
        c, z = self, self.z
        need = 0.7 * z("systolic_pressure_baseline") + 0.5 * z("body_mass_index_baseline")
        barriers = 0.4 * z("area_deprivation_score") + 0.4 * z("age_at_enrolment")
        joined = c.event(-0.7 + need - barriers - 0.7 * np.log(c["distance_to_leisure_centre_km"] / 3))
        c[EXPOSURE] = joined if assigned is None else np.full(self.rows, assigned)

    def _follow_up(self) -> None:
        c, z = self, self.z
        c["daily_steps_12_months"] = np.round(
            c["daily_steps_baseline"] * c.skewed(1, 0.25 * c[EXPOSURE], 0.25, 6), -1
        )
        activity = "daily_steps_12_months"
        c["weight_change_kg_12_months"] = c.normal(3 - 2 * c[EXPOSURE] - c[activity] / 3000, 3)
        change = "weight_change_kg_12_months"
        c["depression_score_12_months"] = c.count(
            0.3 + 0.75 * np.log1p(c["depression_score_baseline"]) - 0.3 * c[EXPOSURE]
        )
        c["sports_injuries_12_months"] = c.event(-2 + 1.3 * c[EXPOSURE]) * (1 + c.count(-0.7))
        c["physiotherapy_visits_12_months"] = c.count(
            -1 + 1.2 * (c["sports_injuries_12_months"] > 0) + 0.15 * c["knee_pain_score"]
        )
        c["hba1c_12_months"] = c.normal(c["hba1c_baseline"] + 0.4 * c[change], 3, 0)
        c["resting_heart_rate_12_months"] = c.normal(
            30 + 0.65 * c["resting_heart_rate"] - c[activity] / 1500, 6, 0
        )
        earlier = 0.6 * (c["systolic_pressure_baseline"] - 140) + 2 * z("age_at_enrolment")
        setting = 1.8 * z("area_deprivation_score") + 1.2 * np.maximum(z("body_mass_index_baseline"), 0) ** 2
        c[OUTCOME] = c.normal(138 + earlier + setting + 0.7 * c[change] - 3 * c[EXPOSURE], 8, 0)
        c["diastolic_pressure_24_months"] = c.normal(
            48 + 0.4 * c["diastolic_pressure_baseline"] + 4 * z(OUTCOME), 6, 0
        )
        c["medicine_added_24_months"] = c.event(-1.5 + 1.1 * z(OUTCOME))
        c["kidney_function_24_months"] = c.normal(c["kidney_function_egfr"] - 3 - 2 * z(OUTCOME), 6, 0)
        c["quality_of_life_24_months"] = np.minimum(
            c.normal(62 - 6 * z("depression_score_12_months") + 4 * c["self_rated_health"], 12, 0), 100
        )
        is_admitted = c.event(-2 + 0.5 * z(OUTCOME) + 0.9 * c["diabetes_diagnosis"])
        c["nights_in_hospital_24_months"] = is_admitted * (1 + c.count(1.2))
        nights = np.log1p(c["nights_in_hospital_24_months"])
        c["health_care_costs_24_months"] = c.skewed(600, nights + 0.2 * z("gp_visits_last_year"), 0.6, 0)
        c["still_exercising_24_months"] = c.event(-1.5 + 1.2 * c[EXPOSURE] + 0.6 * z(activity))
        c["would_recommend_clinic"] = 1 + c.level(0.6 * z("quality_of_life_24_months"), -2.5, -1.2, 0, 1.5)
        c["questionnaire_minutes"] = c.skewed(14, 0.15 * z("age_at_enrolment"), 0.3, 0)

    def as_text(self) -> dict[str, list[str]]:
        """As a study would export it: with an identifier, a date, words, gaps and a code for no answer."""
        random = np.random.default_rng(self._random.integers(1 << 30))
        months = 3 * self.columns["season_of_enrolment"].astype(int) + random.integers(0, 3, self.rows)
        days = (np.datetime64("2018-12") + months).astype("datetime64[D]") + random.integers(0, 28, self.rows)
        table = {
            "participant_id": [f"P{number:05}" for number in range(1, self.rows + 1)],
            "enrolment_date": list(map(str, days)),
        }
        older = self.z("age_at_enrolment")
        for place, (name, values) in enumerate(self.columns.items()):
            words = ("No", "Yes") if name in _YES_OR_NO else _WORDS.get(name)
            cells = np.array([words[int(value)] if words else f"{value + 0:g}" for value in values], object)
            if (place > 3 and place % 2 and name not in (EXPOSURE, "season_of_enrolment")) or name == OUTCOME:
                share = 0.05 + 0.01 * (7 * place % 11)
                cells[random.random(self.rows) < share * (1 + 0.4 * older)] = ""
            if name == "alcohol_units_per_week":
                cells[random.random(self.rows) < 0.04] = "999"
            table[name] = list(cells)
        return table

    def write(self, path: Path) -> None:
        table = self.as_text()
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows([table, *zip(*table.values(), strict=True)])


def true_effect() -> float:
    means = [Cohort(400_000, 0, joined).columns[OUTCOME].mean() for joined in (False, True)]
    return float(means[1] - means[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=3000)
    options = parser.parse_args()
    Cohort(options.rows, options.seed).write(options.file)
    print(f"The true effect is {true_effect():.1f} mmHg.")
