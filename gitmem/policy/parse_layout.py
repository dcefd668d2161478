"""Reading the policy's tables that arrange memory."""

from collections.abc import Mapping, Sequence

from gitmem.policy.globs import Globs
from gitmem.policy.layout import DROPS, Age, Distil, Index, Kind, Learning, Loading, Step, Upkeep, usual_form
from gitmem.policy.table import Table

_FORM_FIELDS = ("text", "title", "slug", "description", "date", "kind")


def loading(table: Table, tiers: Mapping[str, Globs]) -> Loading:
    steps = list(map(_step, table.tables("load")))
    usual = [(tiers["identity"], "never"), (tiers["state"], "last"), (Globs(["MEMORY.md"], table.root), "first")]
    result = Loading(
        budget=table.number("budget", 8000),
        format=table.choice("format", ("markdown", "xml"), "markdown"),
        load=steps or [Step(files, drop, "") for files, drop in usual],
        ranked=table.globs("ranked", () if steps else ["**"]),
        pointers=table.globs("pointers", ["**/skills/*/SKILL.md"]),
        drawers=table.globs("drawers"),
        episodes=table.globs("episodes", tiers["log"].patterns),
        latest=table.number("latest", 2),
    )
    return table.finish(result)


def kinds(table: Table) -> dict[str, Kind]:
    found = {name: _kind(table.table(name)) for name in table.names()}
    return found or {"fact": Kind("anything worth keeping", "", "", "", "")}


def index(table: Table) -> Index:
    files = table.globs("files")
    page = table.path("page", "MEMORY.md" if files.patterns else "")
    return table.finish(Index(page, files, _file_name(table, "overflow", ())))


def log_formats(table: Table) -> list[tuple[Globs, Sequence[str]]]:
    formats = {name: [field.strip() for field in table.take(name, "").split("|")] for name in table.names()}
    for name, fields in formats.items():
        if len(fields) < 2 or not all(fields):
            raise table.fault(name, 'must name two or more fields, as in "id | date | result"')
    return [(Table({name: name}, root=table.root).globs(name), fields) for name, fields in formats.items()]


def learning(table: Table) -> Learning:
    current = [table.rooted("current", path) for path in table.strings("current")]
    return table.finish(Learning(current, list(map(_distil, table.tables("distil")))))


def upkeep(table: Table) -> Upkeep:
    expects = table.table("expects")
    result = Upkeep(
        stale=[one.finish(Age(_files(one), one.number("days", 0), "")) for one in table.tables("stale")],
        archive=list(map(_archive, table.tables("archive"))),
        prune=table.globs("prune"),
        steady=table.globs("steady"),
        shrinks=table.globs("shrinks"),
        no_procedures=table.globs("no_procedures"),
        consistent=table.globs("consistent"),
        one_writer=table.globs("one_writer"),
        expects={expects.rooted(path, path): expects.strings(path) for path in expects.names()},
    )
    return table.finish(result)


def _step(table: Table) -> Step:
    return table.finish(Step(_files(table), table.choice("drop", DROPS, "first"), table.take("section", "")))


def _kind(table: Table) -> Kind:
    file = _with_fields(table, "file", table.path("file"), ("slug", "date", "kind"))
    form = table.take("form", usual_form(file))
    kind = Kind(table.take("about", ""), file, form, table.take("heading", ""), table.take("start", ""))
    table.finish(None)
    if not file:
        raise table.fault("file", 'is missing; name where such facts go, as in "notes/{slug}.md"')
    if "{text}" not in _with_fields(table, "form", form, _FORM_FIELDS):
        raise table.fault("form", "must hold {text}")
    return kind


def _distil(table: Table) -> Distil:
    distil = table.finish(Distil(_files(table), table.path("into"), table.take("move", False)))
    if not distil.into:
        raise table.fault("into", "is missing; name the file that takes what lasts")
    return distil


def _archive(table: Table) -> Age:
    name = _file_name(table, "to", ("year",)) or "archive-{year}.md"
    return table.finish(Age(_files(table), table.number("days", 0), name))


def _files(table: Table) -> Globs:
    files = table.globs("files")
    if not files.patterns:
        raise table.fault("files", "is missing")
    return files


def _file_name(table: Table, key: str, fields: Sequence[str]) -> str:
    name = table.take(key, "")
    table.rooted(key, name)
    return _with_fields(table, key, name, fields)


def _with_fields(table: Table, key: str, text: str, fields: Sequence[str]) -> str:
    for part in text.split("{")[1:]:
        name, closed, _ = part.partition("}")
        if closed and name.isidentifier() and name not in fields:
            known = ", ".join(f"{{{field}}}" for field in fields) or "none"
            raise table.fault(key, f"has the unknown field {{{name}}}; the fields here are {known}")
    return text
