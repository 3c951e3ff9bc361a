"""Fuzz the model loader: `python -m fuzz.model_file [SECONDS [SEED]]`.

Most cases carry a valid checksum, so that they reach the checks behind it. Each must be refused with one of
our errors or give probabilities. Run as a program, it checks bounds in every kernel and gives up on a hang.
"""

import faulthandler
import hashlib
import json
import os
import resource
import shutil
import sys
import tempfile
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

ROOT = Path(__file__).parents[1]
PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
NUMBERS = [
    0,
    1,
    -1,
    2,
    -2,
    3,
    127,
    255,
    256,
    1001,
    2**31 - 1,
    -(2**31),
    2**62,
    1e-45,
    3e38,
    -1e308,
    np.nan,
    np.inf,
]
TEXTS = [
    "",
    "forest",
    "boosted-trees",
    "svm",
    "network",
    "poly",
    "sigmoid",
    "linear",
    "vote",
    "tanh",
    "manhattan",
]
TEXTS += ["uniform", "nac", "dhu-pred", "onehot,psednc", "window", "trna", "position-rule", "\x1b[2J\ud800"]
VALUES = [
    None,
    True,
    1.5,
    -1,
    2,
    2**64,
    [],
    [0, 2**63],
    [[]],
    [1] * 70,
    {},
    {"": {}},
    "BF16",
    "F64",
    "U8",
    *TEXTS,
]


def seeds() -> list[Any]:
    """The kind, arrays and metadata of the bundled models, older ones, a rule and each classifier."""
    from dihydro.models.file import read_model_file
    from dihydro.models.window import WindowModel
    from dihydro.training.datasets.labelled_sites import Dataset
    from dihydro.training.fitting import train
    from dihydro.training.recipes import load_recipe

    model = WindowModel.from_arrays(*read_model_file(ROOT / "tests/models/data/version-1.safetensors")[1:])
    small = [
        (model.kind, replace(model, members=[member]).arrays(), model.metadata) for member in model.members
    ]
    bundled = [read_model_file(path) for path in sorted(ROOT.glob("src/dihydro/models/data/*.safetensors"))]
    rule = train(Dataset.of_molecules([PHE] * 3, [[16, 17]] * 3), load_recipe("position-rule"), 0)
    older = [read_model_file(path) for path in sorted(ROOT.glob("tests/models/data/*-trna.safetensors"))]
    return [*small, *bundled, *older, (rule.kind, rule.arrays(), rule.metadata)]


def mutate_array(array: np.ndarray, random: Random) -> np.ndarray:
    flat, choice = array.flatten(), random.randrange(10)
    if choice < 5 and flat.size:
        for _ in range(random.choice([1, 1, 3])):
            value = random.choice([random.choice(NUMBERS), random.choice(flat), flat.size, flat.max() + 1])
            flat[random.randrange(flat.size) if choice else slice(None)] = np.array(value).astype(flat.dtype)
        return flat.reshape(array.shape)
    if choice == 5:
        return array.astype(random.choice([np.bool_, np.uint8, np.int32, np.int64, np.float32, np.float64]))
    if choice == 6 and array.ndim:
        axis = random.randrange(array.ndim)
        return array.take(range(random.randint(0, array.shape[axis])), axis).repeat(
            random.choice([1, 2]), axis
        )
    if choice == 7 and array.dtype == np.uint8:
        return np.frombuffer(random.choice(TEXTS).encode(errors="replace"), np.uint8)
    return random.choice([flat, flat[::-1].reshape(array.shape), array.T, array[None], np.sort(flat)])


def mutate_json(value: Any, random: Random) -> Any:
    if isinstance(value, dict) and value and random.random() < 0.9:
        key = random.choice(sorted(value))
        rest = {other: item for other, item in value.items() if other != key}
        return rest if random.random() < 0.1 else {**value, key: mutate_json(value[key], random)}
    if isinstance(value, str) and value.startswith("{"):
        return json.dumps(mutate_json(json.loads(value), random))
    return random.choice(VALUES)


def mutate(seed: Any, random: Random) -> bytes:
    from dihydro.models.file import model_bytes

    kind, arrays, metadata = seed[0], dict(seed[1]), seed[2]
    layer = random.choice(["arrays"] * 6 + ["metadata", "header", "header", "bytes"])
    with np.errstate(all="ignore"):
        changes = min(random.choice([1, 1, 2, 3]), len(arrays)) * (layer == "arrays")
        for name in random.sample(sorted(arrays), changes):
            arrays[name] = mutate_array(arrays[name], random)
            if random.random() < 0.03:
                del arrays[name]
    data = model_bytes(kind, arrays, mutate_json(metadata, random) if layer == "metadata" else metadata)
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    checksum = json.loads(header["__metadata__"]["dihydro"])["checksum"].encode()
    if layer == "header":
        part = header if random.random() < 0.5 else {"__metadata__": header["__metadata__"]}
        changed = mutate_json(part, random)
        text = json.dumps(header | changed if isinstance(changed, dict) else changed).encode()
        data = len(text).to_bytes(8, "little") + text + data[end:]
    elif layer == "bytes":
        at, size = random.randrange(random.choice([9, end, len(data)])), random.randint(1, 4)
        data = data[:at] + random.randbytes(size) + data[at + random.choice([size, size, 0, len(data)]) :]
    blanked = data.replace(checksum, b"0" * 64)
    return data.replace(checksum, hashlib.sha256(blanked).hexdigest().encode())


def score(path: Path) -> np.ndarray:
    import dihydro
    from dihydro.models.bundled import load_model
    from dihydro.models.window import WindowModel
    from dihydro.sequences import Batch

    model = load_model(path)
    if not isinstance(model, WindowModel):
        # Pooled over a record and an input, alone, and in a lineage that the file may claim not to know.
        records = [PHE, PHE[:35], PHE[::-1], PHE + "A" * 200 + PHE.replace("GAAGAU", "GAAAAU")]
        tables = [
            dihydro.predict(records, model=model, min_score=0, lineage=lineage)
            for lineage in ("auto", "each", "mitochondrion")
        ]
        return np.concatenate([table["score"].to_numpy() for table in tables])
    batches = Batch.of([PHE, "U", "NUN"]), Batch.of([PHE] * 15)  # trees score few and many sites differently
    return np.concatenate([model.score(batch, batch.uridines()) for batch in batches])


def trials(seed: int, path: Path) -> Iterator[tuple[str, str]]:
    """Try one case after another for ever. If one fails, it is the file at `path`."""
    from dihydro.errors import DihydroError
    from dihydro.models.file import version_needed

    models = defaultdict(list)
    for model in seeds():
        models[f"{model[0]}, version {version_needed(*model[:2])}"].append(model)
    for case in count():
        random = Random(f"{seed} {case}")
        kind = random.choice(sorted(models))
        path.write_bytes(mutate(random.choice(models[kind]), random))
        outcome = "refused"
        with suppress(DihydroError):
            scores = score(path)
            assert np.all((scores >= 0) & (scores <= 1)), (
                f"case {case} gives scores that are not probabilities"
            )
            outcome = "scored"
        yield kind, outcome


def main(seconds: float = 60, seed: float = 0) -> None:
    folder = tempfile.mkdtemp(prefix="dihydro-fuzz-")
    # Numba reads these when first imported, and must not find kernels that were cached without the checks.
    os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=folder)
    from dihydro import DihydroWarning

    warnings.simplefilter("ignore", DihydroWarning)
    print(f"A case that fails stays in {folder}", flush=True)
    outcomes, deadline = Counter[tuple[str, str]](), time.monotonic() + seconds
    for outcome in trials(int(seed), Path(folder, "case.safetensors")):
        faulthandler.dump_traceback_later(120, exit=True)  # time enough to compile
        outcomes[outcome] += 1
        if time.monotonic() > deadline:
            break
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    assert peak < 1000, f"a case took {peak} MB"
    shutil.rmtree(folder)
    print(f"No failures: {dict(outcomes)}, peak memory {peak} MB")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
