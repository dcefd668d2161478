"""Filing the mechanical fixes as proposals of gitmem's own."""

from gitmem.recall.chores import fixes
from gitmem.recall.health import Chore
from gitmem.recall.survey import Survey
from gitmem.records import Origin
from gitmem.review.propose import propose
from gitmem.review.store import Store
from gitmem.rules.owner import OWN_AGENT


def tidy(store: Store, dry_run: bool) -> list[Chore]:
    found, seen = fixes(Survey(store)), store.approved
    if dry_run:
        return [chore for chore, _ in found]
    # The policy may merge one fix at once, so each names the commit that it was worked out from.
    filed = ((chore, propose(store, writes, Origin(OWN_AGENT, chore.message), seen)) for chore, writes in found)
    return [chore._replace(proposal=proposal) for chore, proposal in filed if proposal]
