TABLE = "Peso;Talla;Edad;Clase\n1,5;2;30;a\n;3;31;b\n4;5;70;b\n".encode("cp1252")


def test_the_response_follows_the_query_and_the_language(client):
    result = client.post("/api/import?x2=Edad", content=TABLE, headers={"Accept-Language": "es"}).json()
    assert (result["points"], result["labels"]) == ([[1.5, 30], [4, 70]], ["a", "b"])
    assert result["chosen"] == {"x1": "Peso", "x2": "Edad", "label": "Clase"}
    assert result["skipped"] == [{"row": 3, "reason": "«Peso» no tiene valor."}]
    assert result["scale"] == "symmetric"


def test_an_empty_x2_gives_one_dimension(client):
    assert client.post("/api/import?x2=", content=TABLE).json()["points"] == [[1.5], [4]]


def test_the_content_type_does_not_matter(client):
    for content_type in ("application/json", "application/x-www-form-urlencoded", "text/csv; charset=utf-8"):
        assert client.post("/api/import", content=TABLE, headers={"Content-Type": content_type}).status_code == 200


def test_an_error_from_a_worker_process_keeps_its_columns(client):
    response = client.post("/api/import", content=b"x,y,class\n" + b"1.5,2.5,a\n" * 10_001)
    assert (response.status_code, response.json()["columns"]) == (422, ["x", "y", "class"])
    assert "10,000" in response.json()["message"]


def test_a_body_over_the_size_limit_is_rejected(client):
    assert client.post("/api/import", content=b"1" * (24 * 2**20 + 1)).status_code == 413
