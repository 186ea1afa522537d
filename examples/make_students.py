"""Write students.csv: SYNTHETIC exam results, drawn from the formula below. No row describes a real person.

python examples/make_students.py
"""

import csv
import math
import random
from pathlib import Path

ROWS = 600
SUPPORT = {"none": 0.0, "family": 0.3, "tutor": 0.9}


def student(number, draw):
    def normal(mean, spread, low, high):
        return min(max(draw.gauss(mean, spread), low), high)

    def sometimes_blank(value, share):
        return "" if draw.random() < share else value

    ability, diligence = draw.gauss(0, 1), draw.gauss(0, 1)
    study_hours = round(normal(7 + 2.5 * diligence, 2, 0, 20), 1)
    absences = int(draw.expovariate(1 / 5) * math.exp(-0.4 * diligence))
    failures = sum(draw.random() < 1 / (1 + math.exp(2.4 + ability)) for _ in range(3))
    support = draw.choices(list(SUPPORT), [4, 4, 2])[0]
    has_job = draw.random() < 0.25
    exam = 1.1 + 1.3 * ability + 0.25 * (study_hours - 7) - 0.09 * absences - 0.6 * failures
    exam += SUPPORT[support] - 0.6 * has_job + draw.gauss(0, 0.8)
    return {
        "student_id": f"S{number:04}",
        "age": draw.randint(16, 18) + (failures > 1),
        "programme": draw.choice(["arts", "science", "vocational"]),
        "study_hours": sometimes_blank(study_hours, 0.06),
        "absences": absences,
        "failures": failures,
        "support": sometimes_blank(support, 0.04),
        "part_time_job": "yes" if has_job else "no",
        "midterm": sometimes_blank(round(normal(62 + 11 * ability + 3 * diligence, 7, 0, 100)), 0.03),
        "result": "pass" if exam > 0 else "fail",
    }


if __name__ == "__main__":
    draw = random.Random(0)
    rows = [student(number, draw) for number in range(1, ROWS + 1)]
    with Path(__file__).with_name("students.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
