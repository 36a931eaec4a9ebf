"""The results of a round, from its marked submissions."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import groupby

from marginlab.classroom.records import Room, Submission
from marginlab.core.i18n import Language, translate, uses_decimal_comma
from marginlab.core.json import Json
from marginlab.data.export.spreadsheet import encode_csv


def summarise_round(room: Room, language: Language) -> Json | None:
    submissions = room.submissions.values()
    match room.activity:
        case "margin":
            return {"optimum": room.question["optimum"], "ranking": _rank_lines(room)}
        case "support":
            counts = Counter(index for item in submissions for index in item.content["indices"])
            return {
                "support": room.question["support"],
                "counts": [counts[index] for index in range(room.question["point_count"])],
                "submission_count": len(submissions),
                "correct_count": sum(item.marks["correct"] for item in submissions),
            }
        case "solve":
            return {
                "submission_count": len(submissions),
                "correct_count": _count_correct(submissions),
                "conditions": [
                    {"condition": name, "label": _translate_condition(name, language), "count": count}
                    for name, count in _count_conditions(submissions).most_common()
                ],
            }
    return None


def _rank_lines(room: Room) -> list[Json]:
    lines: list[Json] = [
        {"participant": item.participant, "name": room.participants[item.participant].name} | item.content | item.marks
        for item in room.submissions.values()
    ]
    lines.sort(key=lambda line: (line["error_count"], -(line["margin"] or 0)))
    for index, line in enumerate(lines):
        line["rank"] = lines[index - 1]["rank"] if index and _is_tie(lines[index - 1], line) else index + 1
    return lines


def _is_tie(first: Json, second: Json) -> bool:
    return first["error_count"] == second["error_count"] and math.isclose(first["margin"] or 0, second["margin"] or 0)


def _count_correct(submissions: Iterable[Submission]) -> int:
    return sum(item.marks["verdict"] == "optimal" for item in submissions)


def _count_conditions(submissions: Iterable[Submission]) -> Counter[str]:
    return Counter(name for item in submissions for name in item.marks["conditions"])


def _translate_condition(name: str, language: Language) -> str:
    return translate(f"rooms.conditions.{name}", language)


def export_marks(room: Room, submissions: Collection[Submission], language: Language) -> bytes:
    """Return the CSV of `submissions`, which are those of every solve round of `room`, in order of round."""
    conditions = [name for name, _ in _count_conditions(submissions).most_common()]
    rounds = {number: list(items) for number, items in groupby(submissions, key=lambda item: item.round)}
    if room.activity == "solve":
        rounds.setdefault(room.round, [])

    def get_heading(key: str) -> str:
        return translate(f"rooms.csv.{key}", language)

    def format_row(number: int, participant: str, name: str, items: list[Submission]) -> list[str]:
        failure_counts = _count_conditions(items)
        counts = [len(items), _count_correct(items), sum(item.attempt_count for item in items)]
        counts += [failure_counts[condition] for condition in conditions]
        return [str(number), participant, name, *map(str, counts)]

    headings = [get_heading(key) for key in ("round", "participant", "name", "answered", "correct", "attempts")]
    rows = [headings + [_translate_condition(name, language) for name in conditions]]
    for number, items in rounds.items():
        answers = {item.participant: [item] for item in items}
        rows += [
            format_row(number, str(participant.id), participant.name, answers.get(participant.id, []))
            for participant in room.participants.values()
            if participant.id in answers or number == room.round
        ]
        rows.append(format_row(number, "", get_heading("total"), items))
    return encode_csv(rows, uses_decimal_comma(language))
