"""The page. Its script asks for JSON; a browser without scripts gets the whole page again."""

from pathlib import Path

from flask import Blueprint, jsonify, request, send_file
from flask.typing import ResponseReturnValue
from markupsafe import Markup
from werkzeug.exceptions import BadRequest, NotFound

from dihydro.errors import DihydroError
from dihydro.web import form, limits, results
from dihydro.web.connection import abandoned
from dihydro.web.downloads import Downloads
from dihydro.web.form import Form
from dihydro.web.html import render
from dihydro.web.jobs import Job
from dihydro.web.problems import Problem, problem_of
from dihydro.web.uploads import Uploads

EXAMPLE = Path(__file__).with_name("example.fa")


def create_page() -> Blueprint:
    page, downloads = Blueprint("page", __name__), Downloads()

    @page.get("/")
    def blank_form() -> str:
        example = {"sequences": EXAMPLE.read_text("utf-8")} if "example" in request.args else {}
        return whole_page(Form(example))

    @page.post("/")
    def predict() -> ResponseReturnValue:
        uploads = Uploads()
        try:
            uploads = form.uploads_of(request.form, request.files)
            outcome = _outcome(request.form, uploads)
        except DihydroError as error:
            problem = problem_of(error, uploads)
            answer = jsonify(problem._asdict()) if _wants_json() else whole_page(request.form, problem)
            return answer, limits.status_of(error)
        html = render("result.html", outcome=outcome, token=downloads.keep(outcome.files))
        if _wants_json():
            return jsonify(html=html, title=outcome.title)
        return whole_page(request.form, result=Markup(html))

    @page.get("/results/<token>/<name>")
    def download(token: str, name: str) -> ResponseReturnValue:
        if (file := downloads.get(token, name)) is None:
            raise NotFound(f"dihydro no longer has {name}. Predict again to make it.")
        try:
            content = file.open()
        except DihydroError as error:
            raise BadRequest(f"{name} cannot be written: {error}.") from None
        return send_file(content, "application/octet-stream", as_attachment=True, download_name=name)

    return page


def _outcome(values: Form, uploads: Uploads) -> results.Outcome:
    job = Job(uploads, abandoned(), **form.options_of(values))
    if way := form.variants_of(values):
        change = values.get("change", "") if way == "change" else None
        per_sample = way == "vcf" and "per_sample" in values
        return results.variants(job, change, saturate=way == "saturate", per_sample=per_sample)
    return results.sites(job, compare="compare" in values)


def _wants_json() -> bool:
    return request.accept_mimetypes.best == "application/json"


def whole_page(values: Form, problem: Problem | None = None, result: Markup | None = None) -> str:
    example = EXAMPLE.read_text("utf-8")
    return render(
        "form.html",
        values=values,
        problem=problem,
        result=result,
        offered=form,
        limits=limits,
        example=example,
    )
