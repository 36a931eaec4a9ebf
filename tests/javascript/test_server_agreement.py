"""The page and the server agree on what they both parse."""

import random

import pytest

from marginlab.core.errors import InputError
from marginlab.core.numerals import parse_real


def parse_on_server(text):
    try:
        return parse_real(text)
    except InputError:
        return None


def test_the_page_reads_numbers_exactly_as_the_server_does(call_module):
    pieces = [*"120.,-−–+/*^e√() ", "25", "sqrt(", "e400"]
    rng = random.Random(0)
    texts = ["-1/3", "0,5", "2√2/3", "2^-5", "2^(-5)", "sqrt(1/2)", "1/2√2", "", "1 2", "1e -3", "0^-1"]
    texts += ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(6000)]
    operands = ["1", "2,5", "(1-3)", "√2", "(2)", "sqrt(1+2)", "0", "2^-1"]
    texts += ["".join(rng.choice(operands) + rng.choice(["", *"+-*/ "]) for _ in range(3))[:-1] for _ in range(1500)]
    stored = call_module("core/numbers.js", "({parseReal}, texts) => texts.map(parseReal)", texts)
    values = call_module("core/numbers.js", "({toNumber}, reals) => reals.map((real) => toNumber(real ?? 0))", stored)
    for text, real, value in zip(texts, stored, values, strict=True):
        expected = parse_on_server(text)
        assert (real is None) == (expected is None), text
        if real is not None:
            assert value == pytest.approx(expected, rel=1e-14), text
            assert parse_on_server(str(real)) == pytest.approx(expected, rel=1e-14), text


def test_a_mutated_state_raises_state_error_or_is_accepted_by_the_server(call_module, client):
    script = """async ({parseState, createInitialState}, odd) => {
        const paths = (node) => node && typeof node === "object"
            ? Object.keys(node).flatMap((key) => [[key], ...paths(node[key]).map((path) => [key, ...path])]) : [];
        return paths(createInitialState()).flatMap((path) => odd.flatMap((value) => {
            const state = structuredClone(createInitialState());
            path.slice(0, -1).reduce((node, key) => node[key], state)[path.at(-1)] = value;
            if (path[1] === "kernels" && path[2]) state.model.kernel = path[2];
            if (path[1] === "bases" && path[2]) Object.assign(state.model, {kernel: "features", basis: path[2]});
            try {
                return [parseState(state)];
            } catch (error) {
                if (error.constructor.name !== "StateError") throw error;
                return [];
            }
        }));
    }"""
    states = call_module("core/state.js", script, [None, -1, 0, 10, 1e12, 1e300, "", "1/3", "__proto__", [], {}, True])
    bodies = call_module(
        "core/fit-request.js",
        "({buildFitBody}, all) => [...new Set(all.map((one) => JSON.stringify(buildFitBody(one))))]",
        states,
    )
    assert len(bodies) > 50
    for body in bodies:
        response = client.post("/api/fit", content=body, headers={"Content-Type": "application/json"})
        # A state keeps a formula that is still being typed, and the server points at its error.
        is_typing_error = response.status_code == 422 and all("position" in item for item in response.json()["detail"])
        assert response.status_code == 200 or (is_typing_error and '"formula"' in body), (body, response.text)
