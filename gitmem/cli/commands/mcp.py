import gc
from importlib.util import find_spec

import click

from gitmem import GitmemError, Workspace
from gitmem.cli.options import TEXT, directory


@click.command("mcp")
@click.option(
    "--agent", required=True, envvar="GITMEM_AGENT", type=TEXT, metavar="NAME", help="Who writes; or $GITMEM_AGENT."
)
@click.option("--session", type=TEXT, metavar="ID", help="A name for this run; by default a new one each time.")
def command(agent: str, session: str | None) -> None:
    """Serve one agent's memory to an MCP client.

    The client starts this command and talks to it on standard input and output. The agent reads approved memory
    and its own pending edits; what it writes becomes proposals. No tool approves. Needs the `mcp` extra.

    \b
    Examples:
      gitmem -C ~/memory mcp --agent scout
    """
    if not find_spec("mcp"):
        raise GitmemError("the MCP server needs the `mcp` package", "install gitmem with its `mcp` extra")
    from gitmem.integrations.mcp_server import MemoryServer

    with Workspace(directory()) as opened:
        server = MemoryServer(opened, agent, session)
        gc.freeze()  # the SDK's many objects would slow every later collection
        server.run()
