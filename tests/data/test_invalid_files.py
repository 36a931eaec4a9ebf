"""Any input to the importer gives points or an error message: never a 500, a NaN, a hang or memory exhaustion."""

import os
import random
import subprocess
import sys

import pytest

from tests.data.files import CSV_BODY, FILES_WITH_HEADER, INVALID_FILES, repack_workbook

# The address space is limited to its size after the importer is loaded, plus 500 MB.
MEMORY_LIMITED_IMPORT_SCRIPT = """
import resource, sys
from pathlib import Path
from marginlab.data.reading.importer import import_points
from marginlab.core.errors import InputError
cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 500 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        print(len(import_points(Path(path).read_bytes()).points), "points")
    except InputError as error:
        print(error)
"""


@pytest.fixture(scope="module")
def invalid_contents():
    contents = {name: build_content() for name, (build_content, _) in INVALID_FILES.items()}
    return {name: content.encode() if isinstance(content, str) else content for name, content in contents.items()}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_the_error_message_names_the_cause(client, invalid_contents, name):
    response = client.post("/api/import", content=invalid_contents[name])
    assert response.status_code == 422
    assert INVALID_FILES[name][1] in response.json()["message"]


if sys.platform == "linux":

    def test_every_invalid_file_is_rejected_within_the_memory_limit(invalid_contents, tmp_path):
        paths = [tmp_path / str(index) for index in range(len(invalid_contents))]
        for path, content in zip(paths, invalid_contents.values(), strict=True):
            path.write_bytes(content)
        command, environment = (
            [sys.executable, "-c", MEMORY_LIMITED_IMPORT_SCRIPT, *paths],
            os.environ | {"PYTHONUTF8": "1"},
        )
        result = subprocess.run(
            command, capture_output=True, encoding="utf-8", env=environment, timeout=120, check=True
        )
        for message, (_, cause) in zip(result.stdout.splitlines(), INVALID_FILES.values(), strict=True):
            assert cause in message


def mutate_bytes(content, rng):
    tokens = [*(bytes([byte]) for byte in b"\n\r\t ,;|\"'#@{}:%\\\0.-e9"), b"1e999", b"nan", b"\xff\xfe", "²٣".encode()]
    data = bytearray(content)
    for _ in range(rng.randint(1, 8)):
        start = rng.randrange(len(data) + 1)
        data[start : start + rng.choice([0, 0, 1, 3, 20])] = rng.choice([*tokens, b"", data[:9], rng.randbytes(1)])
    return bytes(data)


def generate_corrupt_files(rng, text_count, workbook_count):
    other_texts = ["1 1:2 2:3\n-1 2:.5\n", "a: (0,1)", "[[1, 2, 3],\n [4, 5, 'a']]", CSV_BODY]
    seeds = [seed.encode() if isinstance(seed, str) else seed for seed in (*FILES_WITH_HEADER.values(), *other_texts)]
    for seed in rng.choices([seed for seed in seeds if not seed.startswith(b"PK")], k=text_count):
        yield mutate_bytes(seed, rng)
    for seed in [FILES_WITH_HEADER["ods"], FILES_WITH_HEADER["xlsx"]] * workbook_count:
        yield mutate_bytes(seed, rng)
        # A member that is corrupted before repacking passes the checksums and reaches the cell parser.
        yield repack_workbook(
            seed, lambda name, part: mutate_bytes(part, rng) if "sheet1" in name or "content" in name else part
        )


def test_corrupt_files_are_imported_or_rejected(client):
    statuses = set()
    for content in generate_corrupt_files(random.Random(0), text_count=1500, workbook_count=5):
        response = client.post("/api/import", content=content)
        response_body = response.json()
        statuses.add(response.status_code)
        if response.status_code == 200:
            assert len(response_body["points"]) == len(response_body["labels"]) > 0, content
            assert all(abs(value) <= 1e12 for point in response_body["points"] for value in point), content
        else:
            assert response_body["message"], content
    assert statuses == {200, 422}
