"""The receiving hook of a bare repo. A push is judged in memory, so nothing is kept of one that is refused."""

import re
from collections.abc import Iterator, Sequence

from gitmem.audit.verify_past import Past, Policies
from gitmem.audit.verify_records import Breach
from gitmem.audit.verify_steps import JOINED, Step
from gitmem.errors import Refused
from gitmem.git.refs import HEADS, RefUpdate
from gitmem.git.repo import Repo
from gitmem.policy.globs import Globs
from gitmem.policy.model import POLICY_FILE, Policy
from gitmem.review import hooks
from gitmem.review.store import BRANCH_KEY, REVIEWS_BRANCH, Store, require_reviewer
from gitmem.review.transaction import PROPOSALS
from gitmem.sharing.admission import Admission, refusal, unwaived_secrets
from gitmem.sharing.approved import ACCEPT_HINT
from gitmem.sharing.joining import LEFT_OUT
from gitmem.sharing.purges import purged_here
from gitmem.sharing.records import Guard, Obstacle

_RESERVED = r"refs/(gitmem|remotes|replace)/|.*/refs/"
"""Private refs, and names that Git or gitmem could take for one of the guarded branches or commits."""
_HINT = "an agent proposes its change; a reviewer approves it, and `gitmem sync` sends it with its record"


def guard(repo: Repo, branch: str | None) -> Guard:
    require_reviewer("install the hook")
    if not repo.bare:
        raise Refused(f"{repo.root} is not a bare repo", "make one with `git init --bare`")
    if "core.hookspath" in repo.config:
        hint = "point this repo at its own: `git config core.hooksPath hooks`"
        if repo.config["core.hookspath"].rstrip("/") not in ("hooks", f"{repo.common_dir}/hooks"):
            raise Refused("core.hooksPath sends Git to other hooks, so gitmem's would never run", hint)
    policies, heads = Policies(repo), repo.refs.under(HEADS)
    found = (policies.at(heads[name]) for name in sorted(heads, key=lambda name: name != repo.refs.branch_of()))
    named = next((policy.branch for policy in found if policy), None)
    branch = (
        branch or repo.config.get(BRANCH_KEY) or named or (repo.refs.get("HEAD") and repo.refs.branch_of()) or "main"
    )
    repo.git.run("check-ref-format", HEADS + branch)
    repo.configure(BRANCH_KEY, branch)
    repo.configure("receive.fsckObjects", "true")
    if not repo.refs.get("HEAD"):
        repo.git.run("symbolic-ref", "HEAD", HEADS + branch)
    hooks.install(repo, ("pre-receive",))
    policy = policies.at(heads.get(branch))
    return Guard(repo.root, branch, list(policy.reviewers if policy else ()))


def receive(store: Store, lines: str) -> list[Obstacle]:
    """Judge the `old new ref` lines of a push."""
    rows = (line.split(" ", 2) for line in lines.split("\n") if line)
    updates = [RefUpdate(_real_name(store, ref), _or_none(old), _or_none(new)) for old, new, ref in rows]
    if obstacles := list(_against_refs(store, updates)):
        return obstacles
    new = {ref.removeprefix(HEADS): tip for ref, _, tip in updates if tip and ref.startswith(HEADS)}
    shared = {name: tip for name, tip in new.items() if name == REVIEWS_BRANCH or name.startswith(PROPOSALS)}
    approved, policies = new.get(store.branch, store.approved), Policies(store.repo)
    policy = policies.at(store.approved) or policies.at(approved)
    if policy is None:
        message = f"refused: branch {store.branch} has no {POLICY_FILE} to judge it by"
        hint = f"push {store.branch} first; for another approved branch, run `gitmem init --branch NAME` on the server"
        return [Obstacle(name, message, hint) for name in shared][:1]
    pushed = Past(store, policy, None)
    pushed.approved, pushed.reviews = store.approved or approved, new.get(REVIEWS_BRANCH, store.reviews)
    if approved != store.approved:
        obstacles += _against_approved(pushed, store.approved, approved)
    # On these branches nothing is the owner's code, so every file is searched for secrets.
    pushed.in_force = policy._replace(memory=Globs(("**",)), exclude=Globs(()))
    return [*obstacles, *_against_others(pushed, [approved, store.reviews], shared), *_purged(pushed, updates)]


def _real_name(store: Store, ref: str) -> str:
    """A push to a symbolic ref moves the branch behind it."""
    behind = None if ref.startswith(HEADS + PROPOSALS) else store.repo.refs.branch_of(ref)
    return HEADS + behind if behind else ref


def _or_none(oid: str) -> str | None:
    return oid if oid.strip("0") else None


def _against_refs(store: Store, updates: Sequence[RefUpdate]) -> Iterator[Obstacle]:
    # The old value is the client's word; and some file systems take names that differ in case for one.
    guarded = {(HEADS + store.branch).lower(): store.approved, HEADS + REVIEWS_BRANCH: store.reviews}
    for ref, _, new in updates:
        name, old = ref.removeprefix(HEADS), guarded.get(ref.lower())
        alias = old is not None and name not in (store.branch, REVIEWS_BRANCH)
        if new and (alias or re.match(_RESERVED, ref)):
            yield Obstacle(name, "refused: that name is reserved", "push it under another")
        elif old and not (new and store.repo.is_ancestor(old, new)):
            yield Obstacle(name, "refused: it may not be deleted or rewritten", "`gitmem sync` joins the two histories")


def _against_approved(store: Store, old: str, new: str) -> list[Obstacle]:
    if Policies(store.repo).at(new) is None:
        return [Obstacle(store.branch, f"refused: it has no {POLICY_FILE} that can be read", "restore that file")]
    admission = Admission(store, old, new, cached=False)
    breaches = [*admission.breaches(), *admission.secrets()]
    trust = admission.audit.trust
    for step in admission.audit.steps:
        oid = step.commit.oid
        fault = _fault_in_join(store, old, step) if step.by.kind == JOINED else _fault_outside_memory(step)
        if fault and not (step.keys and trust.signed(oid, step.keys)) and trust.acceptance(oid, step.keys) is None:
            breaches.append(Breach(oid, "unsigned", fault, _HINT))
    hint = _HINT if any(one.kind != "rule" for one in breaches) else f"mend it and push again; or {ACCEPT_HINT}"
    return [refusal(store.branch, "refused", breaches, hint)] if breaches else []


def _fault_outside_memory(step: Step) -> str | None:
    """The audit leaves code alone, but where reviewers sign, nothing else moves this branch unsigned."""
    if step.keys and step.by.record is None and not any(step.policy.is_memory(one.path) for one in step.changes):
        return "it is not signed by a key that the policy names"
    return None


def _fault_in_join(store: Store, old: str, step: Step) -> str | None:
    if not step.keys:
        return None
    repo, (first, second) = store.repo, step.commit.parents
    published = repo.merge_base(old, second) if old else None
    if step.commit.trailer(LEFT_OUT) and published and not repo.is_ancestor(published, first):
        return "it joins two histories, unsigned, and leaves out what was already approved here"
    if path := _unexplained_code(repo, step.policy, first, second, step.commit.tree):
        return f"it joins two histories, unsigned, with a {path} that neither explains"
    return None


def _unexplained_code(repo: Repo, policy: Policy, first: str, second: str, tree: str) -> str | None:
    fork, trees = repo.tree_of(repo.merge_base(first, second)), repo.trees
    due = {one.path: one.new for side in (first, second) for one in trees.diff(fork, repo.tree_of(side))}
    made = {one.path: one.new for one in trees.diff(fork, tree)}
    return next((path for path, _ in sorted(due.items() ^ made.items(), key=str) if not policy.is_memory(path)), None)


def _against_others(store: Store, known: Sequence[str], tips: dict[str, str]) -> Iterator[Obstacle]:
    """Proposals may break any rule but one, since a reviewer must be able to see them."""
    repo, below = store.repo, list(filter(None, known))
    secrets = {one.commit: one for one in unwaived_secrets(store, repo.commits_between(below, tips.values()))}
    for name, tip in tips.items() if secrets else ():
        had = filter(None, [repo.refs.get(HEADS + name)])
        if found := [secrets[oid] for oid in repo.commits_between([*below, *had], [tip]) if oid in secrets]:
            yield refusal(name, "refused", found, "rotate it, and propose the change again without it")


def _purged(store: Store, updates: Sequence[RefUpdate]) -> Iterator[Obstacle]:
    purged = purged_here(store)
    for ref, old, new in updates if purged else ():
        if new and purged.intersection(store.repo.commits_between(filter(None, [store.approved, old]), [new])):
            message = "refused: it holds history that was purged"
            yield Obstacle(ref.removeprefix(HEADS), message, "run the same `gitmem purge` in your clone")
