"""The schema of every JSON response, for the OpenAPI document.

Services build plain dicts, which are faster to serialise. The tests validate each response against these schemas, and
fail on a field that they do not list.
"""

from marginlab.web.response_schemas import data, exercises, experiments, fit, formula, rooms, steps, teaching, views
from marginlab.web.response_schemas.common import ResponseSchema

# By method and path. For a stream, this is the schema of each line.
RESPONSE_SCHEMAS: dict[tuple[str, str], type[ResponseSchema]] = {
    ("post", "/api/fit"): fit.FitResponse,
    ("post", "/api/trace"): fit.TraceResponse,
    ("post", "/api/explain"): teaching.ExplainResponse,
    ("post", "/api/formula"): formula.FormulaResponse,
    ("post", "/api/check"): teaching.CheckResponse,
    ("post", "/api/views/network"): views.NetworkResponse,
    ("post", "/api/views/space"): views.SpaceResponse,
    ("post", "/api/views/weights"): views.WeightsResponse,
    ("post", "/api/steps"): steps.StepsResponse,
    ("post", "/api/steps/frames"): steps.FramesResponse,
    ("post", "/api/generate"): data.GenerateResponse,
    ("post", "/api/example"): data.ExampleResponse,
    ("post", "/api/import"): data.ImportResponse,
    ("post", "/api/experiments/search"): experiments.SearchLine,
    ("post", "/api/experiments/degrees"): experiments.TrialLine,
    ("post", "/api/experiments/prior"): experiments.TrialLine,
    ("post", "/api/experiments/cover"): experiments.CoverLine,
    ("post", "/api/experiments/separability"): experiments.SeparabilityResponse,
    ("post", "/api/experiments/bayes"): experiments.BayesResponse,
    ("post", "/api/exercises"): exercises.ExercisesResponse,
    ("post", "/api/exercises/hints"): exercises.HintsResponse,
    ("get", "/api/lessons"): teaching.LessonListResponse,
    ("get", "/api/lessons/{name}"): teaching.LessonResponse,
    ("post", "/api/lessons/{name}"): teaching.LessonText,
    **rooms.ROOM_RESPONSE_SCHEMAS,
}
