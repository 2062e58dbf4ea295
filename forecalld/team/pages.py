"""The team's page: what each address shows, and what each form does."""

import time
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from forecalld.checked_json import BadField, Fields
from forecalld.errors import ForecallError
from forecalld.kb import tools
from forecalld.kb.call import KbCall
from forecalld.kb.rights import Forbidden
from forecalld.kb.store import audit, records
from forecalld.report import page
from forecalld.report.figures import DEFAULT_DAYS, MAX_DAYS
from forecalld.storage.database import Sql
from forecalld.team import auth, browsing, keys, limits, review, sessions
from forecalld.team.auth import SIGN_IN_PATH
from forecalld.team.rendering import render

PAGE_ROWS = 50
SIGN_INS_A_MINUTE = 30
MAX_PAGES = 10**6
MAX_SEARCH_CHARS = 200
MAX_FORM_BYTES = 32 * 1024
Row = TypeVar("Row")


class Pages:
    def __init__(self, db: Sql) -> None:
        self._db, self._sign_ins = db, limits.RateLimiter()

    def routes(self) -> list[Route]:
        shown = {
            "/": _report,
            "/report": _report,
            "/records": _records,
            "/review": _review,
            "/members": _members,
            "/audit": _audit,
        }
        return [
            *(self._page(path, show) for path, show in shown.items()),
            *(self._form(path, self._change) for path in _CHANGES),
            Route(SIGN_IN_PATH, _sign_in_page),
            self._form(SIGN_IN_PATH, self._sign_in),
            self._form("/sign-out", self._sign_out),
        ]

    def _page(self, path: str, show: Callable[[Request, KbCall], Response]) -> Route:
        def endpoint(request: Request) -> Response:
            try:
                return show(request, auth.call_of(request, self._db))
            except Forbidden as problem:
                return _problem(request, problem)

        return Route(path, endpoint)

    def _form(self, path: str, act: Callable[[Request, Fields], Response]) -> Route:
        async def endpoint(request: Request) -> Response:
            body = await limits.read_body(request, MAX_FORM_BYTES)
            form = Fields(dict(parse_qsl(body.decode(errors="replace"))), "the form")
            try:
                _check_origin(request, form)
                return await run_in_threadpool(act, request, form)
            except ForecallError as problem:
                return _problem(request, problem)

        return Route(path, endpoint, methods=["POST"])

    def _change(self, request: Request, form: Fields) -> Response:
        change = _CHANGES[request.scope["path"]]
        with self._db.transaction():
            change.make(auth.call_of(request, self._db), form)
        place = {name: form.text(name) for name in ("q", "page") if form.text(name)}
        query = urlencode(place | {"done": change.done})
        return RedirectResponse(f"{change.returns_to}?{query}", 303)

    def _sign_in(self, request: Request, form: Fields) -> Response:
        key = keys.find(self._db, form.text("key").strip())
        if key is None:
            return _sign_in_page(request, "That key is unknown, expired or revoked.")
        request.scope[auth.KEY] = key
        # Each sign-in writes a session and an entry of the audit log.
        if wait := self._sign_ins.seconds_to_wait(key.id, SIGN_INS_A_MINUTE, time.monotonic()):
            message = f"a key may sign in {SIGN_INS_A_MINUTE} times a minute"
            raise limits.Refusal(429, "rate_limited", message, {"Retry-After": str(wait)})
        keys.note_use(self._db, key, time.time(), is_sync=False)
        cookie = sessions.begin(self._db, key, time.time())
        return _with_cookie(RedirectResponse("/", 303), request, cookie)

    def _sign_out(self, request: Request, _: Fields) -> Response:
        sessions.end(self._db, request.cookies[sessions.COOKIE])
        return _with_cookie(RedirectResponse(SIGN_IN_PATH, 303), request, sessions.new_cookie())


def days_in(request: Request) -> int:
    return _number_in(request, "days", DEFAULT_DAYS, MAX_DAYS)


def _number_in(request: Request, name: str, default: int, most: int) -> int:
    given = request.query_params.get(name, str(default))
    if not (given.isascii() and given.isdigit() and len(given) < 10 and 1 <= int(given) <= most):
        raise BadField(name, f"a number from 1 to {most}")
    return int(given)


def _report(request: Request, call: KbCall) -> Response:
    days = days_in(request)
    return _shown(request, "report", days=days, report=page.body_of(browsing.report(call, days)))


def _records(request: Request, call: KbCall) -> Response:
    search = request.query_params.get("q", "")[:MAX_SEARCH_CHARS]
    rows, paging = _one_page(request, browsing.found_records(call, search))
    return _shown(request, "records", rows=rows, search=search, **paging)


def _review(request: Request, call: KbCall) -> Response:
    call.rights.require_admin()
    waiting = review.waiting(call.db)
    items, paging = _one_page(request, waiting)
    rows = [item.as_json() for item in review.named(call.db, items)]
    return _shown(request, "review", rows=rows, total=len(waiting), **paging)


def _members(request: Request, call: KbCall) -> Response:
    call.rights.require_admin()
    return _shown(request, "members", keys=keys.listed(call.db), now=call.now)


def _audit(request: Request, call: KbCall) -> Response:
    call.rights.require_admin()
    number = _number_in(request, "page", 1, MAX_PAGES)
    entries = audit.latest(call.db, PAGE_ROWS + 1, (number - 1) * PAGE_ROWS)
    has_more = len(entries) > PAGE_ROWS
    return _shown(request, "audit", entries=entries[:PAGE_ROWS], page=number, has_more=has_more)


def _one_page(request: Request, rows: Iterable[Row]) -> tuple[list[Row], dict[str, int]]:
    number = _number_in(request, "page", 1, MAX_PAGES)
    found = list(islice(rows, (number - 1) * PAGE_ROWS, number * PAGE_ROWS + 1))
    return found[:PAGE_ROWS], {"page": number, "has_more": len(found) > PAGE_ROWS}


def _approve(call: KbCall, form: Fields) -> None:
    call.rights.require_admin()
    review.decide(call.db, [form.required("id")], call.rights.name, call.now, approve=True)


def _reject(call: KbCall, form: Fields) -> None:
    call.rights.require_admin()
    review.decide(call.db, [form.required("id")], call.rights.name, call.now, approve=False)


def _dispute(call: KbCall, form: Fields) -> None:
    tools.kb_dispute(call, Fields({**form.values, "record_id": form.required("id")}, "the form"))


def _restore(call: KbCall, form: Fields) -> None:
    call.rights.require_admin()
    record = records.require(call.db, form.required("id"))
    review.restore(call.db, record, call.rights.name, call.now)


def _delete(call: KbCall, form: Fields) -> None:
    record = records.require(call.db, form.required("id"))
    if not call.may_delete(record):
        raise Forbidden("only its author or an admin may delete a record", "dispute it instead")
    call.delete(record)


class _Change(NamedTuple):
    make: Callable[[KbCall, Fields], None]
    # The word with which the next page confirms it.
    done: str
    returns_to: str


_CHANGES = {
    "/approve": _Change(_approve, "approved", "/review"),
    "/reject": _Change(_reject, "rejected", "/review"),
    "/dispute": _Change(_dispute, "disputed", "/records"),
    "/restore": _Change(_restore, "restored", "/records"),
    "/delete": _Change(_delete, "deleted", "/records"),
}


def _check_origin(request: Request, form: Fields) -> None:
    # A browser's own word is best, since a proxy may have changed the `Host` header.
    site = request.headers.get("sec-fetch-site")
    is_foreign = site != "same-origin" if site else auth.is_from_another_site(request)
    cookie = request.cookies.get(sessions.COOKIE, "")
    if is_foreign or not sessions.is_form_token(form.text("csrf"), cookie):
        raise Forbidden(
            "this form is out of date or came from another site, so nothing was changed",
            "load the page again",
        )


def _sign_in_page(request: Request, problem: str = "") -> Response:
    """Its cookie opens nothing. It only ties the form to this browser."""
    known = request.cookies.get(sessions.COOKIE)
    cookie = known or sessions.new_cookie()
    token = sessions.form_token(cookie)
    answer = render("sign_in", 401 if problem else 200, rights=None, token=token, problem=problem)
    return answer if known else _with_cookie(answer, request, cookie)


def _with_cookie(answer: Response, request: Request, cookie: str) -> Response:
    """The server itself speaks plain HTTP, so only the browser or the proxy can tell of TLS."""
    told = (request.headers.get(name, "") for name in ("origin", "x-forwarded-proto"))
    is_tls = any(one.startswith("https") for one in told)
    answer.set_cookie(sessions.COOKIE, cookie, secure=is_tls, httponly=True, samesite="lax")
    return answer


def _problem(request: Request, problem: ForecallError) -> Response:
    if isinstance(problem, ConnectionError):
        raise problem
    status = 403 if isinstance(problem, Forbidden) else 409
    # The hints of other errors name commands and tools, which are not at hand here.
    hint = problem.hint if status == 403 else "load the page again"
    return _shown(request, "problem", status, problem=str(problem), hint=hint)


def _shown(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    cookie, done = request.cookies.get(sessions.COOKIE), request.query_params.get("done")
    return render(
        template,
        status,
        rights=auth.rights_of(request) if auth.KEY in request.scope else None,
        token=sessions.form_token(cookie) if cookie else "",
        done=done if any(change.done == done for change in _CHANGES.values()) else "",
        **values,
    )
