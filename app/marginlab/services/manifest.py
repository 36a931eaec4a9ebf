"""The manifest: what the page would otherwise have to repeat of the server's limits, models and messages."""

from dataclasses import MISSING
from typing import get_args

from marginlab.core import formula_tokens, limits, notation, room_limits
from marginlab.core.expression import Expression
from marginlab.core.i18n import DEFAULT_LANGUAGE, LANGUAGES, load_catalogue
from marginlab.core.json import Json
from marginlab.data.examples import EXAMPLES
from marginlab.data.generators import MAX_NOISE, SHAPES, TASK_SHAPES
from marginlab.data.qr import MAX_QR_BYTES
from marginlab.learning.components import Component, ComponentField, Hyperparameter, Slider
from marginlab.learning.features import Features
from marginlab.learning.kernels import Kernel
from marginlab.learning.learner import Learner
from marginlab.learning.linear import Regression
from marginlab.learning.scaling import SCALES
from marginlab.teaching.exercises import KINDS

_PAGE_PREFIXES = ("locale.", "page.")


def build_manifest(has_rooms: bool = False) -> Json:
    return {
        "limits": {
            "points": limits.MAX_POINTS,
            "cells": limits.MAX_CELLS,
            "features": limits.MAX_FEATURES,
            "classes": limits.MAX_CLASSES,
            "dimension": limits.MAX_DIMENSION,
            "degree": limits.MAX_DEGREE,
            "terms": limits.MAX_TERMS,
            "weights": limits.MAX_WEIGHTS,
            "formulas": formula_tokens.MAX_FORMULAS,
            "formulaLength": formula_tokens.MAX_FORMULA_LENGTH,
            "formulaParameters": formula_tokens.MAX_PARAMETERS,
            "labelLength": limits.MAX_LABEL_LENGTH,
            "numberLength": limits.MAX_NUMBER_LENGTH,
            "magnitude": limits.MAX_MAGNITUDE,
            "minPositive": limits.MIN_POSITIVE,
            "seed": limits.MAX_SEED,
            "noise": MAX_NOISE,
            "bodyBytes": limits.MAX_BODY_BYTES,
            "qrBytes": MAX_QR_BYTES,
        },
        "rooms": {
            "enabled": has_rooms,
            "codeLength": room_limits.CODE_LENGTH,
            "codeAlphabet": room_limits.CODE_ALPHABET,
            "nameLength": room_limits.MAX_NAME_LENGTH,
            "defaultQuota": room_limits.DEFAULT_QUOTA,
            "maxQuota": room_limits.MAX_QUOTA,
            "questionPoints": room_limits.MAX_QUESTION_POINTS,
            "bodyBytes": room_limits.MAX_HOST_BODY_BYTES,
        },
        "exercises": {
            "kinds": KINDS,
            "maxCount": limits.MAX_EXERCISES,
            "maxIndex": limits.MAX_EXERCISE_INDEX,
            "nameLength": limits.MAX_LABEL_LENGTH,
        },
        "notation": {
            "names": notation.NOTATIONS,
            "substitutions": notation.STANDARD_SUBSTITUTIONS,
            "marginFactor": notation.STANDARD_MARGIN_FACTOR,
        },
        "scales": SCALES,
        "shapes": SHAPES,
        "taskShapes": TASK_SHAPES,
        "kernels": [_describe_kernel(item) for item in Kernel.registry.values()],
        "features": [_describe_component(item) | {"size": item.size_expression} for item in Features.registry.values()],
        "examples": EXAMPLES,
        "learners": [_describe_learner(item) for item in Learner.registry.values()],
        "defaultLanguage": DEFAULT_LANGUAGE,
        "catalogues": {
            language: {key: text for key, text in load_catalogue(language).items() if key.startswith(_PAGE_PREFIXES)}
            for language in LANGUAGES
        },
    }


def _describe_kernel(kernel_class: type[Kernel]) -> Json:
    # The expression of a typed kernel belongs to the instance.
    expression = kernel_class.expression if isinstance(kernel_class.expression, Expression) else None
    return _describe_component(kernel_class) | {"expression": expression}


def _describe_learner(learner_class: type[Learner]) -> Json:
    return _describe_component(learner_class) | {
        "takesKernel": any(field.annotation is Kernel for field in learner_class.list_fields()),
        "tasks": learner_class.tasks,
        "takesFeatures": any(field.annotation is Features for field in learner_class.list_fields()),
        "hasPrior": issubclass(learner_class, Regression),
    }


def _describe_component(component_class: type[Component]) -> Json:
    fields = component_class.list_fields()
    parameters = [_describe_parameter(field, field.hyperparameter) for field in fields if field.hyperparameter]
    return {"type": component_class.type_name, "title": component_class.__name__, "parameters": parameters}


def _describe_parameter(field: ComponentField, parameter: Hyperparameter) -> Json:
    initial, switch = field.default if parameter.initial is None else parameter.initial, parameter.switch
    if initial is MISSING or (parameter.slider is None and field.annotation is not int):
        raise TypeError(f"hyperparameter {parameter.name!r} needs a default or `initial`, and a float needs a `slider`")
    return {
        "name": parameter.name,
        "label": parameter.label,
        "symbol": parameter.symbol,
        "isInteger": field.annotation is int,
        "isNullable": type(None) in get_args(field.annotation),
        "minimum": parameter.bounds[0],
        "maximum": parameter.bounds[1],
        "slider": parameter.slider or Slider(*parameter.bounds, step=1),
        "initial": initial,
        "isAdvanced": parameter.is_advanced,
        "switch": switch and {"name": switch.name, "nullWhen": switch.null_when, "initial": switch.initial},
    }
