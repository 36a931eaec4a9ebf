import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

reals = st.floats(-1e12, 1e12) | st.sampled_from(["1/3", "-sqrt(2)"])
texts = st.text(st.characters(codec="utf-8"), max_size=100)


@st.composite
def states(draw):
    dimension = draw(st.integers(1, 2))
    ids = draw(st.lists(st.integers(0, 9), min_size=2, max_size=10, unique=True))
    x = st.lists(reals, min_size=dimension, max_size=dimension)
    point = st.fixed_dictionaries({"x": x, "class": st.sampled_from(ids), "test": st.booleans()})
    return {
        "version": 1,
        "dimension": dimension,
        "classes": [{"id": id_, "name": f"{id_}{draw(texts)[:99]}"} for id_ in ids],
        "points": draw(st.lists(point, max_size=12)),
        "axes": [draw(texts), draw(texts)],
        "model": {
            "svm": {"C": draw(st.floats(1e-12, 1e12)), "hard": draw(st.booleans())},
            "bases": {"gaussian": {"lambda": draw(st.none() | st.just(2))}},
            "manual": {"w": draw(st.lists(reals, max_size=3))},
        },
        "display": {"regions": draw(st.booleans()), "machine": draw(st.none() | st.sampled_from(ids))},
        "panels": draw(st.dictionaries(texts, st.dictionaries(texts, st.none() | reals, max_size=2), max_size=2)),
    }


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(states())
def test_links_and_saved_files_round_trip(call_module, partial):
    state = call_module("transfer/files.js", "(files, text) => files.parseSavedFile(text)", json.dumps(partial))
    assert [state[key] for key in ("classes", "axes")] == [partial[key] for key in ("classes", "axes")]
    assert state["points"] == partial["points"]
    assert (
        call_module("transfer/files.js", "(files, state) => files.parseSavedFile(files.serialiseState(state))", state)
        == state
    )
    round_trip = "async (link, state) => link.decodeState(await link.encodeState(state))"
    assert call_module("core/link.js", round_trip, state) == state
