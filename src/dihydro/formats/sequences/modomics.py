"""FASTA in the one-letter alphabet of MODOMICS, where each modified base has a symbol of its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from dihydro.errors import InputError
from dihydro.formats.text import MAX_DOCUMENT_BYTES, Source, StrPath, open_source

# The symbols by parent base. The codes of 2023 and the older ones never disagree, so one table serves.
# The curly quote is what a word processor makes of the old code for m1A.
_SYMBOLS = {
    "A": '"”*+/6:=EHIO[^`em£§©«®±¶âÿĲœƿɀɄɿʍʩΞζηξχϑϒϖϘϚϞϨϪϬϮЖЧШѢѼѾҒҔỢỼ⇓√∞≈≠≡≤♠♣♥♦か',
    "C": "%'<>?BM}¡°¿ÇƢʤΛβλμντЩѴҎℵ∅",
    "G": "#(789;KLQRWYy|¥æšƇȜȺʆΩγεςφψϓҐ†€ℑ⇑∇∉∑∠∨∴⊄⊆⊇Ŵ",
    "U": "!$&),12345DFJNPSTVXZ\\]bfhlr{~¼½¾ÊÐÞĦƑƕƝɮʭΓΔΖΚαδκπρσυωϿЮѶҊ℘∃∏∝∩∪∫≅≥⊥◊",
}
_MODIFIED = "".join(_SYMBOLS.values())
_PARENTS = str.maketrans(
    {symbol: parent for parent, symbols in _SYMBOLS.items() for symbol in symbols}
    | dict(zip("acgut", "ACGUU", strict=True))
)

_HEADER = re.compile(r">\s*id:\d+\s*\|\s*Name:", re.IGNORECASE)
_FIELD = re.compile(r"(?:^|\|)\s*(\w+):(.*?)\s*(?=\|\s*\w+:|$)")
_OLD_HEADER = re.compile(
    r">\s*(\w*RNA) \| (\S*) \| (\S*) \| ([^|]+) \| ([^|]*(?:cytosol|mitochond|plastid)[^|]*)$"
)
_OLD_FIELDS = ("Type", "Subtype", "Feature", "Species", "Cellular_Localization")
_POSITION_NUMBER = re.compile(r"^\d+\s+|(?<=\s)\d\d+(?=\s|$)")

# MODOMICS files archaea under "prokaryotic" with the bacteria, and viruses under their hosts.
_ARCHAEA = re.compile(
    "Methano|Halo(arcula|bacterium|coccus|ferax|quadratum|rubrum)|Natr[io]|Thermo(coccus|plasma|proteus)"
    "|Pyro(baculum|coccus|dictium|lobus)|Sulfolobus|Saccharolobus|Sulfurisphaera|Archaeoglobus|Aeropyrum"
    "|Nanoarchaeum|Nitrosopumilus|Picrophilus|Ignicoccus"
)
_NO_ORGANISM = re.compile(r"virus|phage|^HIV|synthetic", re.IGNORECASE)

# By its Name, a record that is no completely sequenced molecule: a gene from tRNAdb or a genome, with the
# modifications that one study mapped on it; one with no accession or only a paper's; or a PDB chain.
_PARTIAL_MAP = re.compile(r"tdbD\d+|CP\d+|None|PMID:\d+|\d\w{3}_\w+")


@dataclass(frozen=True)
class ModomicsRecord:
    """One molecule. `fields` has the header's own keys (`id`, `Name`, `Subtype`, `Species` and so on)."""

    id: str
    header: str  # the whole line, without its '>'
    fields: dict[str, str]
    symbols: str  # as written, with any alignment gaps

    @cached_property
    def sequence(self) -> str:
        """The parent bases, without gaps."""
        return parent_bases(self.symbols).replace("-", "")

    @property
    def d_positions(self) -> list[int]:
        """1-based positions of D in `sequence`."""
        return [match.end() for match in re.finditer("D", self.symbols.replace("-", ""))]

    @property
    def modified(self) -> int:
        """How many bases are modified. `.` and `_` stand for unknown bases, not for modifications."""
        return len(re.sub("[-._ACGUacgut]", "", self.symbols))

    @property
    def partial_map(self) -> bool:
        """Whether the record may lack D where the molecule has it. This never looks at D."""
        return bool(_PARTIAL_MAP.fullmatch(self.fields.get("Name", "")))

    @property
    def species(self) -> str | None:
        return self.fields.get("Species") or None

    @property
    def amino_acid(self) -> str | None:
        subtype = self.fields.get("Subtype", "")
        return subtype if subtype not in ("", "None") else None

    @property
    def lineage(self) -> str | None:
        """The lineage, or None for a virus, a construct or a header that says only "Cytoplasm"."""
        place, species = self.fields.get("Cellular_Localization", "").lower(), self.species or ""
        if _NO_ORGANISM.search(species):
            return None
        if _ARCHAEA.match(species):
            return "archaea"
        lineages = {
            "mitochond": "mitochondrion",
            "plastid": "plastid",
            "prokar": "bacteria",
            "eukar": "eukaryote",
            "cytosolic": "eukaryote",
        }
        return next((lineage for word, lineage in lineages.items() if place.startswith(word)), None)


def parent_bases(symbols: str) -> str:
    """Each symbol's parent base, or N where none is known. Gaps stay, so an alignment keeps its columns."""
    return re.sub("[^ACGU-]", "N", symbols.translate(_PARENTS))


def is_modomics_symbol(symbol: str) -> bool:
    return symbol in _MODIFIED


def is_modomics_header(line: str) -> bool:
    return bool(_HEADER.match(line) or _OLD_HEADER.match(line))


def read_modomics(path: StrPath) -> list[ModomicsRecord]:
    """The records of a MODOMICS FASTA file, with the codes of 2023 or the older ones, aligned or not."""
    with open_source(path) as source:
        return list(modomics_records(source))


def modomics_records(source: Source, any_header: bool = True) -> Iterator[ModomicsRecord]:
    """Parse `source`. Unless `any_header`, each record must show by its header that it uses this alphabet."""
    source.lower_limit(MAX_DOCUMENT_BYTES)
    header, in_record = "", False
    parts: list[str] = []
    for number, raw in source.lines():
        line = raw.strip(" \t\v\f\x1a")
        # '>' and ';' are bases too, and may come first in a line. A header of the user's own may be short.
        shortest = 1 if in_record and not any_header else 10
        if line[:1] in (">", ";") and (len(line) < shortest or not _mostly_bases(line[1:])):
            if line[0] == ";":
                continue
            if not (any_header or is_modomics_header(line)):
                reason = (
                    "this header is not in MODOMICS's style, so the record's alphabet is unclear; "
                    "put plain records in a file of their own, or say that the alphabet is modomics"
                )
                raise InputError(reason, source.name, number).mended_by("alphabet")
            if in_record:
                yield _record(header, parts)
            header, in_record, parts = line, True, []
        elif line:
            parts.append(checked_symbols(line, source.name, number))
            in_record = True
    if in_record:
        yield _record(header, parts)


def checked_symbols(text: str, name: str, line: int | None) -> str:
    """The symbols in a line or cell, without its spaces and position numbers."""
    symbols = "".join(_POSITION_NUMBER.sub("", text.strip()).split())
    if "\ufffd" in symbols or "\0" in symbols:
        reason = "some MODOMICS symbols cannot be read; download the file again, or save it as UTF-8"
    elif _HEADER.search(text) or "RNA | " in text:
        reason = (
            "a header is glued to the end of a sequence, as cat leaves it; put a line break before the '>'"
        )
    elif len(symbols) >= 20 and 3 * len(re.findall("[-ACGUT]", symbols.upper())) < len(symbols):
        reason = "too few of these symbols are A, C, G or U: this looks like a protein or prose; give RNA"
    else:
        return symbols
    raise InputError(reason, name, line)


def _mostly_bases(text: str) -> bool:
    bases = text.replace("-", "")
    return bool(bases) and " " not in bases and 2 * sum(map(bases.count, "ACGU")) >= len(bases)


def _record(header: str, parts: list[str]) -> ModomicsRecord:
    old = _OLD_HEADER.match(header)
    pairs = zip(_OLD_FIELDS, old.groups(), strict=True) if old else _FIELD.findall(header[1:2000])
    name = "".join(header[1:].split(maxsplit=1)[:1])
    return ModomicsRecord(
        name, header[1:].strip(), {key: value.strip() for key, value in pairs}, "".join(parts)
    )
