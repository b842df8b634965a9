from typing import Any

from typer.core import TyperCommand


class Command(TyperCommand):
    """An option whose metavar ends in "..." takes all values up to the next option, as in `--track *.wav`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        several = {flag for each in self.params if (each.metavar or "").endswith("...") for flag in each.opts}
        spread: list[str] = []
        flag = None
        for position, argument in enumerate(args):
            if argument == "--":
                spread += args[position:]
                break
            if argument.startswith("-"):
                flag = argument.partition("=")[0]
            elif flag in several and spread[-1] != flag:
                spread.append(flag)
            spread.append(argument)
        return super().parse_args(ctx, spread)
