"""The page and the API as one Flask application, behind its guards."""

from flask import Flask, Response, jsonify, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from dihydro.errors import DihydroError
from dihydro.web.api import api
from dihydro.web.form import Form
from dihydro.web.guard import check_request, security_headers
from dihydro.web.jobs import Abandoned
from dihydro.web.limits import MAX_REQUEST_BYTES, OVER_THE_LIMIT, status_of
from dihydro.web.page import create_page, whole_page

_CLIENT_LEFT = 499  # the customary status, though nobody reads it


def create_app(host: str = "127.0.0.1") -> Flask:
    """`host` is the name or address that the server listens on."""
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES)
    app.register_blueprint(create_page())
    app.register_blueprint(api)
    headers = security_headers(whole_page(Form()))

    @app.before_request
    def refuse_foreigners() -> None:
        check_request(request, host)

    @app.after_request
    def secure(response: Response) -> Response:
        response.headers.update(headers)
        return response

    @app.errorhandler(DihydroError)
    def bad_input(error: DihydroError) -> ResponseReturnValue:
        option = "all" if error.option == "all_sites" else error.option
        return jsonify(error=f"{error} (see {option})" if option else str(error)), status_of(error)

    @app.errorhandler(Abandoned)
    def stopped(_: Abandoned) -> ResponseReturnValue:
        return "", _CLIENT_LEFT

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> ResponseReturnValue:
        """Answer a program in JSON, and a person in plain text."""
        too_large = isinstance(error, RequestEntityTooLarge)
        message = f"The input is {OVER_THE_LIMIT}" if too_large else error.description or error.name
        for_program = request.path.startswith("/api")
        answer = jsonify(error=message) if for_program else Response(f"{message}\n", mimetype="text/plain")
        return answer, error.code or 500, dict(error.get_headers()) | {"Content-Type": answer.content_type}

    return app
