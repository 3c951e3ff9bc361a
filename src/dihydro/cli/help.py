"""Help that shows an argument as `INPUT...`, where Typer would show `{INPUT}...` and `<list[Path]>`."""

from typing import Any

from typer.core import TyperArgument, TyperCommand

from dihydro.cli.lists import LIST_FLAGS, spread


class PlainCommand(TyperCommand):
    """For the `cls` of a command. An argument's `metavar` is shown as it is written."""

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
