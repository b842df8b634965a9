"""Writes the reference in docs/commands.md from the commands' own help."""

from pathlib import Path

from tests.released.interface import choices, commands

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
MARK = "<!-- What follows is written by: python -m tests.manual.commands -->\n"


def _row(parameter):
    if parameter.param_type_name == "argument":
        names, default = (
            [(parameter.metavar or parameter.name).upper()],
            "Needed." if parameter.required else "",
        )
    else:
        value = "" if parameter.is_flag else " " + _value(parameter)
        names = [f"{name}{value}" for name in (*parameter.opts, *parameter.secondary_opts)]
        shown = not parameter.is_flag and parameter.default not in (None, "")
        default = "Needed." if parameter.required else f"Default: `{parameter.default}`." if shown else ""
    meaning = f"{parameter.help or ''} {default}".strip().replace("<", "&lt;")
    return f"| {', '.join(f'`{name}`' for name in names)} | {meaning} |\n"


def _value(option):
    kinds = {int: "N", float: "N", Path: "PATH"}
    return (
        "\\|".join(choices(option)) or option.metavar or kinds.get(option.type_descriptor.annotation, "TEXT")
    )


def written():
    sections = []
    for name, command in commands():
        table = (
            "\n| Takes | For |\n|---|---|\n" + "".join(map(_row, command.params)) if command.params else ""
        )
        sections.append(f"\n### {name}\n\n{command.help}\n{table}")
    return PAGE.read_text().partition(MARK)[0] + MARK + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(written())
