"""Time the inbox over many workspaces, and each review page in a small and a large one, as ratios to start-up.

    python benchmarks/inbox.py [--workspaces N] [--proposals N] [--files N...] [--rounds N]

Pages are fetched over HTTP from a running `gitmem serve`. Each figure is a median, taken in turn with start-up.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import urllib.parse
import urllib.request
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path

import psutil
from workspaces import GITMEM, START_UP, Author, call, isolate, seconds, side_by_side

from gitmem import Workspace
from gitmem.fleet.registry import members, register, unregister


def build(folder, author, files, proposals):
    folder.mkdir()
    paths = author.fill(folder, files)
    Workspace.init(folder)
    register(str(folder))
    with Workspace(folder) as opened:
        for number in range(proposals):
            opened.propose(paths[number % files], author.bullet(), append=True, agent=f"agent-{number // files}")
    return paths


@contextmanager
def serving(home):
    """Yields a function that fetches a page, and the server's process."""
    with subprocess.Popen([GITMEM, "serve"], cwd=home, stdout=subprocess.PIPE, text=True) as server:
        try:
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
            with opener.open(server.stdout.readline().split()[-1]) as inbox:
                front = inbox.url

            def fetch(path="", form=None):
                data = form and urllib.parse.urlencode(form).encode()
                origin = {"Origin": front.rsplit("/", 2)[0]}
                with opener.open(urllib.request.Request(front + path, data, origin)) as page:
                    return page.read().decode()

            yield fetch, psutil.Process(server.pid)
        finally:
            server.terminate()


def report(title, home, rounds, works):
    start_up, *times = side_by_side(rounds, partial(seconds, call, home, *START_UP), *works.values())
    print(f"\n{title} (start-up {start_up * 1000:.0f} ms)")
    for name, time in zip(works, times, strict=True):
        print(f"  {name:<44}{time * 1000:>7.0f} ms {time / start_up:>6.2f}×")


def fleet(home, author, options):
    folders = [home / f"agent-{number}" for number in range(options.workspaces)]
    for folder in folders:
        build(folder, author, 100, options.proposals // options.workspaces)
    turns = cycle(folders)
    command = partial(seconds, call, home, GITMEM, "inbox")

    def after_a_write(work):
        with Workspace(next(turns)) as opened:
            opened.propose(f"{author.name()}.md", author.note(), agent="scout")
        return work()

    def uncached():
        shutil.rmtree(home / ".cache")
        return command()

    with serving(home) as (fetch, server):
        page = partial(seconds, fetch)
        title = f"{options.workspaces} workspaces, {options.proposals:,} open proposals"
        works = {"gitmem inbox": command, "gitmem inbox, every workspace read": uncached, "the inbox page": page}
        report(title, home, options.rounds, works)
        report("After a write in one of them", home, options.rounds, {
            "gitmem inbox": partial(after_a_write, command), "the inbox page": partial(after_a_write, page)
        })  # fmt: skip
        print(f"  Git processes that the idle server keeps: {len(server.children())}")
    for folder in folders:
        unregister(str(folder))


def pages(home, author, files, rounds):
    folder = home / f"files-{files}"
    paths = build(folder, author, files, 25 + rounds)
    with Workspace(folder) as opened:
        proposals = opened.proposals()
        merged = opened.approve(*(one.id for one in proposals[:20]))[-1]
        large = opened.propose("large.md", "".join(author.bullet() for _ in range(20_000)), agent="scout")
    (member,) = members()
    words = urllib.parse.quote((folder / paths[0]).read_text().splitlines()[-1])
    addresses = {
        "inbox, judging the whole queue again": "",
        "proposal": f"proposals/{proposals[20].id}",
        "history": "history",
        "one change": f"history/{merged.commit}",
        "undo preview": f"undo?commit={merged.commit}",
        "story": f"story?text={words}",
        "budgets": "budgets",
        "proposal of 20,000 entries": f"proposals/{large.id}",
    }
    with serving(home) as (fetch, _):
        waiting = (f"{member.key}/proposals/{one.id}" for one in proposals[21:])

        def approve():
            address = next(waiting)
            form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', fetch(address)))
            return seconds(fetch, address, form | {"action": "approve"})

        works = {name: partial(seconds, fetch, f"{member.key}/{address}") for name, address in addresses.items()}
        report(f"Pages at {files:,} files", home, rounds, works | {"approve, and show the next": approve})
    unregister(str(folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspaces", type=int, default=50)
    parser.add_argument("--proposals", type=int, default=1000)
    parser.add_argument("--files", type=int, nargs="*", default=[100, 10_000])
    parser.add_argument("--rounds", type=int, default=5)
    options, author = parser.parse_args(), Author(0)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        isolate(home)
        for variable in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            os.environ.pop(variable, None)
        if options.workspaces:
            fleet(home, author, options)
        for files in options.files:
            pages(home, author, files, options.rounds)


if __name__ == "__main__":
    main()
