import threading
from types import SimpleNamespace

import pytest

from dihydro.prediction import locate
from dihydro.web.app import create_app
from dihydro.web.server import Server, warm_up
from tests.web.inputs import BED, CONTIG, VCF


@pytest.fixture(scope="session")
def client():
    return create_app().test_client()


@pytest.fixture(scope="session")
def url():
    """The address of a real server. It runs in this process, so that tests can hold it up."""
    server = Server()
    warm_up(server.app)
    threading.Thread(target=server.run, daemon=True).start()
    return server.url


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a small genome, its annotation and a variant."""
    for name, text in {"contig.fa": CONTIG, "copy.fa": CONTIG, "genes.bed": BED, "calls.vcf": VCF}.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def slow(monkeypatch):
    """The search of a record called `slow` waits until `release` is set. `searched` counts its batches."""
    slow = SimpleNamespace(begun=threading.Event(), release=threading.Event(), searched=0)
    search = locate.find_cloverleaves

    def held_up(batch, **options):
        if "slow" in batch.ids:
            slow.searched += 1
            slow.begun.set()
            slow.release.wait(60)
        return search(batch, **options)

    monkeypatch.setattr(locate, "find_cloverleaves", held_up)
    yield slow
    slow.release.set()
