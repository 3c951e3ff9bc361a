"""The form: what its controls offer, and the job that their values ask for."""

from collections.abc import Collection
from itertools import combinations
from typing import Any, NamedTuple

from werkzeug.datastructures import FileStorage, MultiDict

from dihydro.errors import InputError, UsageError
from dihydro.formats.read_summary import listed
from dihydro.models.bundled import BUNDLED
from dihydro.prediction.enzymes import BACTERIAL_ENZYMES
from dihydro.prediction.options import NO_ENZYME
from dihydro.trna.sprinzl import EUKARYOTE_ENZYMES
from dihydro.web.uploads import Uploads

Form = MultiDict[str, str]

PASTED = "pasted text"


class Choice(NamedTuple):
    """An item of a menu. `explained` is shown under the menu while the item is chosen."""

    words: str
    explained: str = ""


LINEAGES = {
    "auto": Choice("Infer it", "The tRNAs of each organism are judged together."),
    "each": Choice("Infer it for each tRNA alone", "No other tRNA counts, and no Dus genes are read."),
    "eukaryote": Choice("Eukaryote", "Cytosol, mitochondrion or plastid is still inferred for each tRNA."),
    "cytosol": Choice("Eukaryote: cytosol", "Every tRNA is taken for a nuclear one."),
    "mitochondrion": Choice("Eukaryote: mitochondrion", "Every tRNA is taken for a mitochondrial one."),
    "plastid": Choice("Eukaryote: plastid", "Every tRNA is taken for a plastid’s, such as a chloroplast’s."),
    "bacteria": Choice("Bacteria", "Every tRNA is taken for a bacterial one."),
    "archaea": Choice("Archaea", "Every tRNA is taken for an archaeal one."),
}
_WINDOW_MODEL = "A published method, for comparison. It sees only a window: a few bases on each side of a U."
MODELS = {name: Choice(f"{name} (published)", _WINDOW_MODEL) for name in BUNDLED} | {
    "default": Choice("default (recommended)", "It finds each tRNA and judges it as a whole.")
}
LISTINGS = {
    "called": Choice("Those called D"),
    "possible": Choice("Scores of 0.1 or more"),
    "top": Choice("The 100 highest scores"),
    "top-other": Choice("The 100 highest outside tRNA", "For a transcriptome. These are weak candidates."),
    "trna": Choice("Every uridine of the tRNAs", "Leaves out fragments, pseudogenes and all other sequence."),
    "all": Choice("Every uridine"),
    "centre": Choice(
        "The middle of each window",
        "A window is a sequence cut to an odd length around one U, often 41 bases.",
    ),
}
_LISTING_OPTIONS: dict[str, dict[str, Any]] = {
    "called": {},
    "possible": {"min_score": 0.1},
    "top": {"top": 100},
    "top-other": {"top": 100, "context": "other"},
    "trna": {"all_sites": True, "context": "trna"},
    "all": {"all_sites": True},
    "centre": {"centre": True},
}
VARIANTS = {
    "none": Choice("None", "See which D sites a mutation removes or makes."),
    "change": Choice("Changes that I type", "Such as m.3243A>G or chr6:123AT>A. With one sequence, 16U>C."),
    "vcf": Choice("A VCF file", "The sequences must be the reference that it was called against."),
    "saturate": Choice("Every substitution", "Each base of each tRNA is changed to the other three."),
}
_STATED = "Every bacterium in the input is taken to have just that, whatever its genes."
ENZYMES = {
    "": Choice("Infer them", "They are read from the Dus genes of a genome, or else guessed from the tRNAs."),
    **{
        ",".join(names): Choice(listed(names) if count > 1 else f"{names[0]} alone", _STATED)
        for count in range(len(BACTERIAL_ENZYMES), 0, -1)
        for names in combinations(BACTERIAL_ENZYMES, count)
    },
    NO_ENZYME: Choice("None", "Every bacterium in the input is taken to have no Dus, and so no D."),
}


def _made_by(enzyme: str) -> str:
    return listed([f"D{position}" for position, maker in EUKARYOTE_ENZYMES.items() if maker == enzyme])


# The rows of tick boxes, with a tooltip for each enzyme.
KNOCK_OUTS = [
    {name: f"Eukaryotes: {_made_by(name)}" for name in sorted(set(EUKARYOTE_ENZYMES.values()))},
    dict.fromkeys(BACTERIAL_ENZYMES, "Bacteria: its sites depend on which other enzymes the organism has"),
]


def uploads_of(form: Form, files: MultiDict[str, FileStorage]) -> Uploads:
    """Take the files as the input if there are any, or else the pasted text."""
    uploads = Uploads.of_form(files)
    if not uploads.inputs:
        if not (text := form.get("sequences", "")).strip():
            raise InputError("Paste a sequence, choose a file or load the example.")
        uploads.add_text(text.encode(), PASTED)
    if variants_of(form) != "vcf":
        uploads.vcf = None
    elif not uploads.vcf:
        raise UsageError("Choose the VCF file.").mended_by("vcf")
    return uploads


def options_of(form: Form) -> dict[str, Any]:
    """Give the options for `Job`. With variants, those that shape a list of sites do not apply."""
    options: dict[str, Any] = {
        name: form[name][:100] for name in ("model", "lineage", "strand", "alphabet") if name in form
    }
    options["enzymes"] = form.get("enzymes") or None
    if not variants_of(form):
        options |= _LISTING_OPTIONS[_chosen(form, "list", LISTINGS)] | {"without": form.getlist("without")}
        options["organism_from"] = pattern if (pattern := form.get("organism_from", "")).strip() else None
    return options


def variants_of(form: Form) -> str | None:
    """Return the key in `VARIANTS` that was chosen, or None if no variants are asked for."""
    way = _chosen(form, "variants", VARIANTS)
    return None if way == "none" else way


def _chosen(form: Form, name: str, choices: Collection[str]) -> str:
    """Return the value of a menu, which defaults to its first choice."""
    if (value := form.get(name, next(iter(choices)))) not in choices:
        raise UsageError(f"unknown {name} {value[:40]!r}; choose from {', '.join(choices)}")
    return value
