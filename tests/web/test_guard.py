import socket
import sys

import pytest
from support import run

OWN = {"Origin": "http://localhost"}


@pytest.fixture
def approval(site, reword):
    """The address and fields with which the page itself would approve."""
    page = site.open(reword(("$50", "$15")))
    return page.url, {one["name"]: one["value"] for one in page.soup.select("[type=hidden]")} | {"action": "approve"}


def test_the_token_is_swapped_for_a_cookie_that_only_the_secret_path_gets(site):
    response = site.app.test_client().get(f"/?token={site.keys.token}")
    cookie = response.headers["Set-Cookie"]
    assert response.location == f"{site.keys.prefix}/"
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and f"Path={site.keys.prefix}/" in cookie
    assert site.keys.token not in cookie


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize("path", ["/", "/?token=", "/?token=wrong", "/?token=é", "/static/none.css", "/none"])
def test_a_stranger_learns_neither_the_path_nor_a_key(site, method, path):
    response = site.app.test_client().open(path, method=method)
    assert response.status_code in (403, 404)
    assert not any(key in response.text + str(response.headers) for key in site.keys)


def test_no_page_opens_without_the_cookie(site):
    stranger = site.app.test_client()
    rules = [rule for rule in site.app.url_map.iter_rules() if rule.endpoint not in ("enter", "static")]
    assert len(rules) > 10
    for rule in rules:
        method = "GET" if "GET" in rule.methods else "POST"
        path = rule.build(dict.fromkeys(rule.arguments, "x"))[1]
        assert stranger.open(path, method=method, headers=OWN, data={"csrf": site.keys.csrf}).status_code == 403


@pytest.mark.parametrize("host", ["rebound.example", "localhost.example", "localhost:81", "127.0.0.1.example:80"])
def test_another_host_name_is_refused_even_with_the_token(site, host):
    response = site.client.get(f"/?token={site.keys.token}", environ_overrides={"HTTP_HOST": host, "SERVER_PORT": "80"})
    assert response.status_code == 403


@pytest.mark.parametrize(
    ("headers", "fields"),
    [
        ({}, {}),
        ({"Origin": "null"}, {}),
        ({"Origin": "http://localhost:81"}, {}),
        (OWN | {"Sec-Fetch-Site": "same-site"}, {}),
        (OWN, {"csrf": ""}),
        (OWN, {"csrf": "wrong"}),
    ],
)
def test_a_change_needs_this_origin_and_the_forms_token(space, site, approval, headers, fields):
    url, form = approval
    assert site.client.post(url, data=form | fields, headers=headers).status_code == 403
    assert "$50" in space.read("refunds.md")
    assert site.client.post(url, data=form, headers=OWN).status_code == 303
    assert "$15" in space.read("refunds.md")


def test_a_get_decides_nothing(space, site, approval):
    url, form = approval
    assert site.client.get(url.removesuffix("?"), query_string=form).status_code == 200
    assert "$50" in space.read("refunds.md")


def test_text_typed_before_a_restart_is_handed_back_to_this_origin_only(site, approval):
    url, form = approval
    stranger, typed = site.app.test_client(), form | {"note": "My long reason"}
    assert "My long reason" in stranger.post(url, data=typed, headers=OWN).text
    assert "My long reason" not in stranger.post(url, data=typed, headers={"Origin": "http://localhost:81"}).text


def test_pages_allow_no_inline_code_and_are_not_stored(site):
    headers = site.client.get(f"{site.home}/").headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_an_agent_cannot_start_the_page(space):
    result = space.cli("serve", env={"GITMEM_AGENT": "scout"}, status=1)
    assert "only a reviewer" in result.stderr and "token" not in result.stdout


def test_a_missing_extra_is_named(space):
    script = "import sys; sys.modules['flask'] = None; from gitmem.cli import main; main()"
    assert "extra `web`" in run([sys.executable, "-P", "-c", script, "serve"], space.root, status=1).stderr


def test_a_port_in_use_is_named(space):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in space.cli("serve", "--port", port, status=1).stderr


def test_with_no_workspace_anywhere_it_says_how_to_make_one(make):
    assert "gitmem init" in make(init=False).cli("serve", status=1).stderr
