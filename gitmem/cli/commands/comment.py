import click

from gitmem.cli.options import TEXT, json_option, proposal_argument, workspace
from gitmem.cli.output import print_json, safe, show


@click.command("comment")
@proposal_argument
@click.argument("text", type=TEXT)
@click.option("--agent", type=TEXT, metavar="NAME", help="Comment as this agent; by default $GITMEM_AGENT.")
@json_option
def command(proposal: str, text: str, agent: str | None, as_json: bool) -> None:
    """Comment on a proposal, and leave it as it is.

    \b
    Example:
      gitmem comment refund "Where does 45 come from?"
    """
    comment = workspace().comment(proposal, text, agent=agent)
    print_json(comment=comment) if as_json else show([safe(f"Commented on {comment.proposal}.")])
