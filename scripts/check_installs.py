"""Install the last commit as users do, and use it: `python scripts/check_installs.py PYTHON...`.

Give the oldest and the newest Python. Each gets the lowest and the newest dependencies allowed, from the
wheel, the sdist and a git URL in turn. Every model trained must then score alike everywhere. Needs uv.
"""

import subprocess
import sys
import tempfile
from itertools import cycle, product
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parents[1]
PHE = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
RECIPES = ["trna", "position-rule", "window", "irnad-xgboost", "dhu-pred", "irnad"]
BUNDLED = ["default", "irnad-xgboost", "dhu-pred"]

# Starting up takes longer than most of the commands, so one process runs them all.
COMMANDS = """
import sys
from dihydro.cli.main import main
for line in sys.argv[1:]:
    assert main(line.split()) == 0, line
"""


def run(*words: object, folder: Path = ROOT) -> str:
    done = subprocess.run([*map(str, words)], cwd=folder, capture_output=True, text=True)
    if done.returncode or "Warning" in done.stderr or "Traceback" in done.stderr:
        sys.exit(f"{words[0]} failed or warned:\n{done.stderr}")
    return done.stdout


def dihydro(home: Path, lines: list[str]) -> str:
    return run(home / "bin/python", "-c", COMMANDS, *lines, folder=home)


def molecules() -> str:
    """Made-up relatives of one tRNA, and unrelated sequences. Most have D at 16 and 17."""
    random, rows = Random(0), ["sequence\td_positions"]
    for changed in [0.1] * 18 + [0.9] * 18:
        bases = [random.choice("ACGU") if random.random() < changed else base for base in PHE]
        bases[15:17] = "UU"
        sites = [site for site in ("16", "17") if random.random() < 0.7]
        rows.append("".join(bases) + "\t" + ",".join(sites))
    return "\n".join(rows)


def install(home: Path, python: str, resolution: str, source: object) -> None:
    run("uv", "venv", "--python", python, home)
    # The lowest release that has a wheel for this Python, as nobody compiles an old NumPy by choice.
    options = ["--resolution", resolution, "--only-binary", ":all:", "--requirement", ROOT / "pyproject.toml"]
    run("uv", "pip", "install", "--python", home, *options)
    run("uv", "pip", "install", "--python", home, source)
    (home / "trnas.fa").write_text((ROOT / "examples/trnas.fa").read_text())
    (home / "variants.vcf").write_text("yeast-Phe-GAA\t16\t.\tT\tC,TA\n")
    (home / "data.tsv").write_text(molecules())


def use(home: Path) -> None:
    formats = ["tsv", "csv", "jsonl", "parquet", "bed", "gff3", "fa", "csv.zst", "html"]
    dihydro(
        home,
        [
            "predict --help",
            "models default",
            *(f"predict trnas.fa -o sites.{extension}" for extension in formats),
            "trnas trnas.fa -o genes.gff3",
            "trnas trnas.fa --annotation genes.gff3",
            "trnas trnas.fa --per-base",
            "predict sites.fa --without Dus2 --enzymes DusB",
            "organisms trnas.fa missing.fa --organism-from ^[a-z]+ --skip-bad-inputs",
            "organisms trnas.fa --organism-from ^[a-z]+ -o organisms.html",
            "variants trnas.fa --vcf variants.vcf",
            "variants trnas.fa --saturate -o variants.html",
            "data export data.tsv -o exported.csv",
            "data folds exported.csv --protocol kfold -o folds.csv",
            "data dedupe trnas.fa",
            "features trnas.fa --encoder dhu-pred,irnad-xgboost -o features.parquet",
            *(f"train data.tsv --recipe {recipe} -o {recipe}.safetensors" for recipe in RECIPES),
            "evaluate data.tsv --recipe position-rule irnad-xgboost --protocol kfold --folds 2 -o report",
        ],
    )
    if "Compiling" in (said := subprocess.getoutput(f"'{home}/bin/dihydro' predict '{home}/trnas.fa'")):
        sys.exit(f"The kernels were not cached:\n{said}")


def main(pythons: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="dihydro-installs-") as name:
        folder, homes = Path(name), []
        run("git", "clone", ROOT, folder / "clone")
        run("uv", "build", "--out-dir", folder, folder / "clone")
        sources = [*folder.glob("*.whl"), *folder.glob("*.tar.gz"), f"git+{(folder / 'clone').as_uri()}"]
        settings = product(pythons, ["lowest-direct", "highest"])
        for (python, resolution), source in zip(settings, cycle(sources)):
            print(f"{python}, {resolution} dependencies, {source}", flush=True)
            homes.append(folder / f"home-{len(homes)}")
            install(homes[-1], python, resolution, source)
            use(homes[-1])
        models = BUNDLED + [f"../{home.name}/{recipe}.safetensors" for home in homes for recipe in RECIPES]
        lines = ["trnas trnas.fa", *(f"predict trnas.fa --all --model {model}" for model in models)]
        if len({dihydro(home, lines) for home in homes}) > 1:
            sys.exit("The scores differ between the installs.")
        print(f"{len(models)} models give the same scores in {len(homes)} installs.")


if __name__ == "__main__":
    main(sys.argv[1:] or [sys.executable])
