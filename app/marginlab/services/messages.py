"""The statuses and notes of a fit, as response fields. The codes are fixed; the messages may change."""

from collections.abc import Iterable

from marginlab.core.i18n import Language, Message, translate
from marginlab.core.json import Json
from marginlab.core.limits import MAX_FEATURES
from marginlab.learning.failures import FitFailure, TooManyFeatures

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def build_failure_message(failure: FitFailure) -> Message:
    key = f"failures.{failure.cause}"
    if not isinstance(failure, TooManyFeatures):
        return Message(key, **failure.message_values)
    exponent = len(str(failure.count)) - 1
    count = failure.count if exponent < 15 else "≈ 10" + str(exponent).translate(_SUPERSCRIPTS)
    return Message(key, count=count, dimension=failure.dimension, limit=MAX_FEATURES)


def describe_failure(failure: FitFailure, language: Language) -> Json:
    return {"status": failure.status, "message": build_failure_message(failure).translate(language)}


def describe_notes(codes: Iterable[str], language: Language) -> list[Json]:
    return [{"code": code, "message": translate(f"notes.{code}", language)} for code in codes]
