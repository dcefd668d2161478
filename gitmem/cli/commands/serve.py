import click

from gitmem import GitmemError, NotFound, Workspace
from gitmem.cli.options import directory
from gitmem.cli.output import hint, style
from gitmem.fleet.registry import members


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Listen on this port; by default any free one.")
def command(port: int) -> None:
    """Review in a browser: every workspace's proposals, history and budgets.

    It serves the workspaces of `gitmem inbox` and the one that you are in, to this machine only.
    Whoever has the printed address can approve, so keep it from your agents.

    \b
    Examples:
      gitmem serve
      gitmem serve --port 8040
    """
    try:
        from gitmem.web.server import Server
    except ModuleNotFoundError as error:
        advice = "install gitmem again with its extra `web`: in its checkout, pip install '.[web]'"
        raise GitmemError(f"the review page needs {error.name}, which is not installed", advice) from error
    server = Server(_here(), port)
    click.echo(f"Review at {click.style(server.url, bold=True)}")
    click.echo(hint("the address is the key: keep it to yourself. Ctrl-C stops the page"))
    server.run()
    click.echo(style("\nStopped.", dim=True))


def _here() -> list[str]:
    try:
        with Workspace(directory()) as opened:
            opened.proposals()  # refuses a repo that is no workspace
            return [opened.root]
    except NotFound:
        if directory() == "." and members():
            return []
        raise
