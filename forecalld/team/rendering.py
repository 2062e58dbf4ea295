"""Turns a template into an answer in which other people's text can only be text."""

import base64
import hashlib
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.responses import HTMLResponse

from forecalld.report import page
from forecalld.team.review import LABELS, spelled_out

_FOLDER = Path(__file__).with_name("templates")
_STYLE = page.style_sheet() + (_FOLDER / "team.css").read_text("utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
# No script at all, one style sheet, and forms that post only to this server.
PAGE_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def _visible(value: object) -> object:
    """Markup is a subclass of `str`, and is left alone."""
    return spelled_out(value) if type(value) is str else value


def _moment(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M} UTC" if at else "never"


_templates = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_visible,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["labels"] = LABELS
_templates.filters["moment"] = _moment


def render(template: str, status: int = 200, **values: object) -> HTMLResponse:
    html = _templates.get_template(f"{template}.html").render(style=_STYLE, **values)
    return HTMLResponse(html, status, {"Content-Security-Policy": PAGE_POLICY})
