"""The web page and the API, as a Flask application."""

import io
import json
from pathlib import Path
from typing import IO, Any

from flask import Flask, Response, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge

from dihydro.drawing.svg import shorten
from dihydro.errors import DihydroError, InputError, LimitError, UsageError
from dihydro.lineages import LINEAGES
from dihydro.models.bundled import BUNDLED
from dihydro.report.html import render
from dihydro.report.sites import MAX_ROWS, SiteReport
from dihydro.web.downloads import Downloads, Files
from dihydro.web.guard import check_request, security_headers
from dihydro.web.jobs import MAX_BYTES, TOO_LARGE, Job, compare_models, whole_table

EXAMPLE = Path(__file__).with_name("example.fa")
MAX_REQUEST_BYTES = MAX_BYTES + 10_000  # with room for the form's other fields

_PASTED = "pasted text"
_LISTINGS = {
    "called": ("Those called D", []),
    "possible": ("Scores of 0.1 or more", [("min_score", "0.1")]),
    "top": ("The 100 highest scores", [("top", "100")]),
    "all": ("Every uridine", [("all", "true")]),
    "centre": ("The middle of each window", [("centre", "true")]),
}
_CONTROLS = {
    "--alphabet modomics": "“Read MODOMICS symbols”",
    "--lineage": "its lineage",
    "--top": "listing the highest scores",
}
_CHOICES = {
    "lineage_choices": {"auto": "Infer it for each tRNA"} | {name: name.capitalize() for name in LINEAGES},
    "model_choices": {
        name: f"{name} ({'recommended' if name == 'default' else 'published'})" for name in BUNDLED
    },
    "list_choices": {name: words for name, (words, _) in _LISTINGS.items()},
}


def create_app(host: str = "127.0.0.1") -> Flask:
    """`host` is the name or address that the server listens on."""
    app = Flask(__name__, static_folder=None)
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES, MAX_FORM_PARTS=20
    )
    headers = security_headers(_page({}))
    downloads = Downloads()

    @app.before_request
    def refuse_foreigners() -> None:
        check_request(request, host)

    @app.after_request
    def secure(response: Response) -> Response:
        response.headers.update(headers)
        return response

    @app.get("/")
    def blank_form() -> str:
        return _page({"sequences": EXAMPLE.read_text("utf-8")} if "example" in request.args else {})

    @app.post("/")
    def predict_from_form() -> ResponseReturnValue:
        try:
            return _page(request.form, **_results(downloads))
        except DihydroError as error:
            message, line = str(error), None
            if isinstance(error, InputError) and error.source == _PASTED:
                line = error.line
                message = f"Line {line}: {error.reason}" if line else error.reason
            return _page(request.form, shorten(_for_the_page(message), 1000), line), _status(error)

    @app.get("/results/<token>/<name>")
    def download(token: str, name: str) -> Response:
        files = downloads.get(token)
        if files is None or name not in files.names:
            raise NotFound("this result is no longer kept; go back and press Predict again")
        saved = {"Content-Disposition": f'attachment; filename="dihydro-{name}"'}
        return Response(files.content(name), mimetype="application/octet-stream", headers=saved)

    @app.post("/api/predict")
    def predict_from_body() -> Response:
        job = Job(request.args.items(multi=True))
        if request.mimetype == "multipart/form-data":
            raise UsageError("send the FASTA itself as the body, not a form: curl --data-binary @FILE")
        batches = job.read({"the request": io.BytesIO(request.get_data())})
        sites = whole_table(job.run.listed(job.run.results(batches)))
        return Response(f'{{"sites":{sites.write_json()}}}\n', mimetype="application/json")

    @app.errorhandler(DihydroError)
    def bad_input(error: DihydroError) -> ResponseReturnValue:
        return jsonify(error=str(error)), _status(error)

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> ResponseReturnValue:
        message = TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description or error.name
        body, content_type = refusal_body(request.path, message)
        return body, error.code or 500, dict(error.get_headers()) | {"Content-Type": content_type}

    return app


def refusal_body(path: str, message: str) -> tuple[bytes, str]:
    """The body and its type: JSON for a program, and plain text for a person."""
    if path.startswith("/api"):
        return json.dumps({"error": message}).encode(), "application/json"
    return f"{message}\n".encode(), "text/plain; charset=utf-8"


def _for_the_page(message: str) -> str:
    """With the page's controls in place of the command's options."""
    for option, control in _CONTROLS.items():
        message = message.replace(option, control)
    return message


def _status(error: DihydroError) -> int:
    return 413 if isinstance(error, LimitError) else 400


def _page(form: Any, error: str = "", line: int | None = None, **results: Any) -> str:
    return render(
        "form.html",
        form=form,
        error=error,
        line=line,
        limit=MAX_BYTES,
        too_large=TOO_LARGE,
        **_CHOICES | results,
    )


def _results(downloads: Downloads) -> dict[str, Any]:
    form = request.form
    if (listing := form.get("list", "called")) not in _LISTINGS:
        raise UsageError(f"unknown list {listing[:40]!r}; choose from {', '.join(_LISTINGS)}")
    job = Job(
        [
            *((name, form[name]) for name in ("model", "lineage", "alphabet") if name in form),
            *_LISTINGS[listing][1],
        ]
    )
    inputs = _inputs()
    batches = job.read(inputs)
    comparison = compare_models(batches, job.run.options.lineage) if "compare" in form else None
    report = SiteReport(job.run, job.model, list(inputs), job.alphabet)
    sites = whole_table(report.listed(batches))
    context = report.context()
    context["notes"] = list(map(_for_the_page, context["notes"]))
    if comparison:
        context |= {"comparison": comparison, "compared_rows": comparison.table.head(MAX_ROWS).rows()}
    files = Files(sites, render("sites.html", **context).encode(), comparison.table if comparison else None)
    return context | {"token": downloads.keep(files), "downloads": files.names}


def _inputs() -> dict[str, IO[bytes]]:
    """By the names that messages give them. An upload's name is only ever shown."""
    inputs: dict[str, IO[bytes]] = {}
    if (text := request.form.get("sequences", "")).strip():
        inputs[_PASTED] = io.BytesIO(text.encode())
    if (upload := request.files.get("file")) and upload.filename:
        inputs[shorten(upload.filename, 80) + " (the file)" * (upload.filename == _PASTED)] = upload.stream
    if not inputs:
        raise InputError("Paste a sequence, choose a file or load the example.")
    return inputs
