"""Where our commands differ from Typer's: how help shows an argument, and flags that take a list."""

from collections.abc import Collection
from typing import Any

from typer.core import TyperArgument, TyperCommand

LIST_FLAGS = ("--recipe", "--scores", "--also")  # as in `--recipe trna irnad`


class PlainCommand(TyperCommand):
    """For the `cls` of a command. Help shows `INPUT...`, not `{INPUT}...` and `<list[Path]>`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        lists = [each.opts[0] for each in self.params if each.multiple and each.opts[0] in LIST_FLAGS]
        return super().parse_args(ctx, spread(args, lists))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        names = [(str(argument.metavar), argument.required) for argument in self._arguments()]
        return [
            "[OPTIONS]",
            *(name if needed or name.startswith("[") else f"[{name}]" for name, needed in names),
        ]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        arguments = [(argument.metavar, argument.help or "") for argument in self._arguments()]
        options = [
            each.get_help_record(ctx) for each in self.get_params(ctx) if each not in self._arguments()
        ]
        for title, rows in ("Arguments", arguments), ("Options", list(filter(None, options))):
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

    def _arguments(self) -> list[TyperArgument]:
        return [each for each in self.params if isinstance(each, TyperArgument)]


def spread(words: list[str], flags: Collection[str]) -> list[str]:
    """Repeat each of `flags` before every one of its values, as the parser needs."""
    spread_out: list[str] = []
    flag = None
    for index, word in enumerate(words):
        if word == "--":
            return spread_out + words[index:]
        if word.startswith("-") and word != "-":
            name = word.partition("=")[0]
            flag = name if name in flags else None
        elif flag and words[index - 1] != flag:
            spread_out.append(flag)
        spread_out.append(word)
    return spread_out
