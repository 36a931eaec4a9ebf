"""Seeded SVM problems that can be solved on paper, with their hints and printable forms."""

from marginlab.teaching.exercises.exercise import KINDS, Exercise, Kind
from marginlab.teaching.exercises.generator import generate_exercise

__all__ = ["KINDS", "Exercise", "Kind", "generate_exercise"]
