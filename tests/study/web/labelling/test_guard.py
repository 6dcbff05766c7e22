"""Only the page with the secret address gets in."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest
from PIL import Image

from sugar_cli.core.errors import SugarError
from sugar_cli.study.web.labelling.server import serving


def test_other_tokens_hosts_and_origins_are_refused(serve, capfd):
    client = serve()
    address, get = client.server.address, client.http.get
    _, host, token, *_ = urlsplit(address)
    page = get(address)
    assert page.ok and page.headers["Referrer-Policy"] == "no-referrer"
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert not page.cookies
    for path in "/", "/main.js", "/api/state", token[:-2], f"{token[:-1]}é/", f"/x{token}":
        refused = get(f"http://{host}{path}")
        assert refused.status_code == 403
        assert token.strip("/") not in refused.text

    body = {"tab": "one", "row": 10, "label": "ash"}
    for headers in (
        {"Host": "other.example"},
        {"Host": "localhost.other.example", "Origin": "http://localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert (
            client.http.post(f"{address}api/answer", json=body, headers=headers).status_code == 403
        )
    assert not Path("log.csv").exists()
    assert client.http.post(
        f"{address}api/answer", json=body, headers={"Origin": f"http://{host}"}
    ).ok
    assert capfd.readouterr() == ("", "")


def test_the_address_that_starts_the_browser_works_once(serve):
    client = serve()
    assert client.http.get(client.server.address_for_once).url == client.server.address
    assert client.http.get(client.server.address_for_once).status_code == 403


def test_wrong_requests_get_a_message_and_change_nothing(serve):
    client = serve()
    for body in {"row": -1}, {"row": 90}, {"row": "x"}, {"label": " "}, {"label": "x" * 201}:
        assert client.post("answer", **{"row": 10, "label": "ash"} | body).status_code in (400, 409)
    for content in b"[", b"[]", rb'{"tab": "one", "row": 10, "label": "\ud800"}':
        assert client.http.post(f"{client.server.address}api/answer", content).status_code == 400
    assert not Path("log.csv").exists()


def test_only_the_tables_pictures_are_served(serve, task):
    for number in range(6):
        Image.new("RGB", (8, 8), (40 * number, 0, 0)).save(f"{number}.png")
    files = {"photo": [f"{number}.png" for number in range(5)], "note": ["5.png", *"aabb"]}
    pd.DataFrame(files).to_csv("table.csv", index=False)
    client = serve(replace(task, options={"label": "kind"}))
    address, get = client.server.address, client.http.get
    assert get(f"{address}pictures/large/4/0").headers["Content-Type"] == "image/jpeg"
    for path in "pictures/large/5/0", "pictures/large/0/1", "5.png", "%2e%2e/guard.py":
        assert get(address + path).status_code == 404


def test_a_port_in_use_is_named(serve):
    client = serve()
    port = urlsplit(client.server.address).port
    with pytest.raises(SugarError, match=f"Cannot use port {port}"), serving(client.session, port):
        pass
