"""The Flask application. It answers only on loopback, and only to the holder of its token."""

import hmac
from typing import Any

import jinja2
from flask import Flask, abort, g, jsonify, redirect, render_template, request
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from ..errors import StaffError
from ..report.pages import FILTERS, LOADER
from .answers import answers
from .desk import Desk
from .forms import digest, in_words
from .groups import groups
from .overview import overview
from .reversals import reversals
from .students import students

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)


def create_app(desk: Desk, token: str) -> Flask:
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=2**22,
        MAX_FORM_MEMORY_SIZE=2**22,
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
    )
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.loader = jinja2.ChoiceLoader([jinja2.PackageLoader("grader.review"), LOADER])
    app.jinja_env.filters.update(FILTERS, digest=digest, in_words=in_words)
    for blueprint in (overview, students, answers, groups, reversals):
        app.register_blueprint(blueprint)

    def is_token(text: str | None) -> bool:
        return hmac.compare_digest((text or "").encode(), token.encode())

    @app.before_request
    def admit() -> Response | None:
        cookie = f"precept-{request.host.rpartition(':')[2]}"  # Ports share their cookies.
        if request.method == "GET" and is_token(request.args.get("token")):
            response = redirect("/")
            response.set_cookie(cookie, token, httponly=True, samesite="Strict")
            return response
        # A form carries the token too, as a page on another local port could send the cookie.
        if not is_token(
            request.form.get("token") if request.method == "POST" else request.cookies.get(cookie)
        ):
            abort(403, "Open the address that `grader review` printed.")
        if request.endpoint == "static":  # Scripts need not wait for the record.
            return None
        desk.lock.acquire()
        g.desk = desk
        desk.refresh()
        return None

    @app.errorhandler(StaffError)
    @app.errorhandler(OSError)
    @app.errorhandler(HTTPException)
    def explain(error: Exception) -> tuple[Response | str, int]:
        is_http = isinstance(error, HTTPException)
        problem = getattr(error, "description", "") if is_http else str(error)
        status = getattr(error, "code", 500) if is_http else 503
        if request.method == "POST":
            return jsonify(problem=f"Not saved. {problem}"), status
        if "desk" not in g:  # A stranger must not be sent a page, as pages hold the token.
            return Response(problem, mimetype="text/plain"), status
        return render_template("problem.html", problem=problem), status

    @app.teardown_request
    def release(_: BaseException | None) -> None:
        if g.pop("desk", None):
            desk.lock.release()

    @app.after_request
    def harden(response: Response) -> Response:
        response.headers.update(
            {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer"}
        )
        response.cache_control.no_store = True
        return response

    @app.context_processor
    def everywhere() -> dict[str, Any]:
        return {
            "config": desk.gradebook.config,
            "token": token,
            "who": desk.who,
            "problems": desk.problems[:5],
        }

    return app
