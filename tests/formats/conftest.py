import io

import pytest
import xlsxwriter

from dihydro.formats.reader import read_sequences


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes, exactly, and give the path."""

    def save(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def records():
    """Read a source as (id, sequence) pairs, joining the records that were cut."""

    def read(source, **options):
        pairs = []
        for batch in read_sequences(source, **options):
            for record, name in enumerate(batch.ids):
                sequence = batch.sequence(record)[batch.core] if batch.part else batch.sequence(record)
                if batch.start:
                    assert (name, batch.start + batch.core.start) == (pairs[-1][0], len(pairs[-1][1]))
                    sequence = pairs.pop()[1] + sequence
                pairs.append((name, sequence))
        return pairs

    return read


@pytest.fixture
def workbook():
    """The bytes of an xlsx file with these sheets, each a list of rows."""

    def build(*sheets, corner=(0, 0)):
        buffer = io.BytesIO()
        with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
            for rows in sheets:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(corner[0] + number, corner[1], row)
        return buffer.getvalue()

    return build
