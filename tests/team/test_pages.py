"""Signing in to the team's page, and what its forms refuse."""

import pytest

from tests.team.people import Visitor, decide, pending

pytestmark = pytest.mark.slow
OPTIONS = ("--review",)


@pytest.fixture
def visit(team):
    visitors = []

    def make(member=None):
        visitors.append(visitor := Visitor(team))
        assert not member or visitor.sign_in(f" {member.key}\n").status_code == 303
        return visitor

    yield make
    for visitor in visitors:
        visitor.http.close()


def test_a_session_lasts_until_sign_out_or_until_its_key_is_revoked(team, join, visit):
    ann, visitor = join(team, "ann"), visit()
    assert visitor.http.get("/records").headers["Location"] == "/sign-in"
    assert visitor.sign_in("wrong").status_code == 401
    before = dict(visitor.http.cookies)
    cookie = visitor.sign_in(ann.key).headers["Set-Cookie"]
    assert ("HttpOnly" in cookie, "SameSite=lax" in cookie, ann.key in cookie) == (
        True,
        True,
        False,
    )
    signed_in = dict(visitor.http.cookies)
    assert signed_in != before
    assert visitor.http.post("/sync", json={"member": "m"}).status_code == 401
    visitor.submit("/sign-out")
    visitor.http.cookies = signed_in
    assert visitor.http.get("/").status_code == 303
    visitor = visit(ann)
    team.command("keys", "revoke", ann.name)
    assert visitor.http.get("/").status_code == 303


def test_behind_tls_the_cookie_is_secure(team, join, visit):
    answer = visit().sign_in(join(team, "ann").key, headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in answer.headers["Set-Cookie"]


def test_a_form_needs_its_own_sessions_token_and_this_site(team, join, visit, alias):
    root = join(team, "root", "admin")
    record_id = join(team, "ann").report("give a date")["record_id"]
    admin = visit(root)
    refused = [
        admin.http.post("/approve", data={"id": record_id}),
        admin.submit("/approve", id=record_id, csrf=visit(root).token()),
        admin.submit("/approve", {"Origin": "https://other.example"}, id=record_id),
        admin.submit("/approve", {"Sec-Fetch-Site": "same-site"}, id=record_id),
        visit().http.post("/sign-in", data={"key": root.key}),
    ]
    assert [answer.status_code for answer in refused] == [403] * 5
    assert admin.http.get(f"/approve?id={record_id}").status_code == 405
    assert team.http.post(f"{team.origin}/approve", auth=("", root.key)).status_code == 401
    assert admin.submit("/approve", id="x" * 40_000).status_code == 413
    assert len(pending(team, alias)) == 1
    assert [admin.submit("/approve", id=record_id).status_code for _ in range(2)] == [303, 409]


@pytest.mark.parametrize("role", ["reader", "member", ""])
def test_only_an_admin_does_an_admins_work(team, join, visit, alias, role):
    ann, visitor = join(team, "ann"), visit(join(team, "bob", role))
    told = ann.report("give a date")["record_id"]
    decide(team, {"id": told})
    waiting = ann.report("wait")["record_id"]
    answers = [visitor.http.get(path) for path in ("/review", "/members", "/audit")]
    answers += [visitor.submit(path, id=waiting) for path in ("/approve", "/reject", "/restore")]
    answers.append(visitor.submit("/delete", id=told))
    assert {answer.status_code for answer in answers} == {403}
    assert visitor.submit("/dispute", id=told).status_code == (403 if role == "reader" else 303)


def test_an_admin_undoes_a_dispute_for_the_author_too(team, join, visit, alias):
    ann, bob = join(team, "ann"), join(team, "bob")
    ann.recover()
    ann.sync()
    (row,) = pending(team, alias)
    decide(team, row)
    bob.tool("kb_dispute", record_id=row["id"])
    assert ann.sync().own_workarounds() == []
    visit(join(team, "root", "admin")).submit("/restore", id=row["id"])
    assert ann.sync().own_workarounds() == bob.sync().own_workarounds() != []


def test_search_pages_through_what_the_key_may_read(team, join, visit, alias):
    ann, bob = join(team, "ann"), join(team, "bob")
    for number in range(51):
        ann.report("Give 100% of a DATE", tool=f"tool_{number}")

    def found(member, **query):
        return team.request("GET", "/records", member.key, params=query).text.count("<article")

    search = f"date 100% {alias}"
    assert [found(ann, q=search), found(ann, q=search, page=2)] == [50, 1]
    assert found(bob, q=search) == found(ann, q=f"{search} \0") == 0
    assert team.request("GET", "/records?page=0", ann.key).status_code == 400
