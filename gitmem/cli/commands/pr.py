import sys

import click

from gitmem.cli.options import TEXT, json_option, proposal_argument, workspace
from gitmem.cli.output import print_json, safe, show


@click.command("pr")
@proposal_argument
@click.option("--remote", type=TEXT, metavar="NAME", help="The remote, if not the approved branch's own.")
@json_option
def command(proposal: str, remote: str | None, as_json: bool) -> None:
    """Open or update a proposal's pull request.

    GitHub is reached through `gh`; Gitea and Forgejo with GITEA_TOKEN or Git's credential helper.
    Once it is merged or closed there, `gitmem sync` records the decision.

    \b
    Examples:
      gitmem pr scout/refunds
    """
    pull = workspace().pull_request(proposal, remote, interactive=sys.stdin.isatty())
    if as_json:
        print_json(pull_request=pull)
    else:
        show([safe(f"{'Opened' if pull.created else 'Updated'} {pull.url}")])
