"""The `knarr-pbem` command. A module is imported only for the command that is run."""

import gc
import importlib
import io
import sys
from types import ModuleType

import click

from knarr_pbem import games
from knarr_pbem.cli.common import explained

# The command's name, and where it is in this package.
COMMANDS = {
    "serve": "serving:serve",
    "worker": "serving:worker",
    "receive": "receive:receive",
    "new": "starting:new",
    "show": "tables:show",
    "export": "tables:export",
    "extend": "tables:extend",
    "pause": "tables:pause",
    "resume": "tables:resume",
    "cancel": "tables:cancel",
    "address": "people:address",
    "verify": "checking:verify",
    "replay": "checking:replay",
    "arena": "arena:arena",
    "games": "operating:list_games",
    "backup": "operating:backup",
    "restore": "operating:restore",
    "audit": "operating:audit",
    "rebuild": "operating:rebuild",
    "import": "operating:import_game",
    "rotate-key": "operating:rotate_key",
    "outbox": "mail:outbox",
    "dkim-key": "mail:dkim_key",
    "doctor": "doctor:doctor",
    "api-token": "operating:api_token",
}


def _games_commands() -> dict[str, click.Command]:
    return {str(command.name): command for name in games.names() for command in games.find(name).commands()}


def _imported(name: str) -> ModuleType:
    """What is imported lives to the end. Searching it for garbage would slow every short command."""
    if name in sys.modules:
        return sys.modules[name]
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *_games_commands()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return _games_commands().get(cmd_name)
        module, name = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(_imported(f"{__name__}.{module}"), name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        with explained():
            return super().invoke(ctx)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="knarr-pbem")
def main() -> None:
    """Board games by email, with a log that anyone can check.

    Settings come from config.toml, or the file that KNARR_CONFIG names, and from KNARR_* variables.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal that cannot show a player's name is no reason to fail.
        sys.stdout.reconfigure(errors="replace")
