import re
import subprocess
import sys

import pytest

from dihydro.web.app import create_app


@pytest.fixture(scope="session")
def client():
    return create_app().test_client()


@pytest.fixture(scope="session")
def url():
    """The address of a real `dihydro serve`."""
    command = [sys.executable, "-m", "dihydro", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(filter(None, (re.search(r"http://\S+", line) for line in server.stderr)), None)
            assert address, "the server stopped before it said where it listens"
            yield address[0]
        finally:
            server.terminate()
        assert "Traceback" not in server.communicate(timeout=20)[1]
