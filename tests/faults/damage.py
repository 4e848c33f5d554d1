"""Cuts and overwrites a spool at every place. Each command must be right, or say how to restore."""

import mmap
import random
import re
import shutil
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from trial import Broken, Outcome, Report, Site, expect, site_of

PAGE = mmap.PAGESIZE
PAGE_HEADER = 16
HEAD_SIZE = 152  # of what LMDB keeps in each of the first two pages
HELD = 40
QUIET = ("autostart = false", "login_shell = false")
QUERIES = (("qstat", "-x", "-t"), ("qstat", "-x", "-f", "3"), ("tracejob", "2"), ("qselect",))


@dataclass(frozen=True)
class Original:
    folder: Path  # has the spool, and a backup of it
    answers: tuple[str, ...]


@dataclass(frozen=True)
class Harm:
    at: int
    size: int = 0  # of what is overwritten; with 0 the file is cut
    by: str = ""  # "zeroes", "noise" or "a bit"

    def done_to(self, data: bytes) -> bytes:
        chance = random.Random(self.at)
        if not self.size:
            return data[: self.at]
        if self.by == "a bit":
            new = bytes([data[self.at] ^ 1 << chance.randrange(8)])
        else:
            new = bytes(self.size) if self.by == "zeroes" else chance.randbytes(self.size)
        return data[: self.at] + new + data[self.at + self.size :]


def steady(answer: str) -> str:
    return re.sub(r".*eligible_time.*\n", "", answer)


def make_original(build: Path, folder: Path) -> Original:
    """Jobs 1 to 3 have finished, and job 4, whose script checks itself, is ready to run."""
    script = folder / "script"
    script.write_text(f"#!/usr/bin/cmp {script}\n" + "# ballast\n" * (PAGE // 3))
    with site_of(build / "bin") as site:
        site.configure(*QUIET)
        site.environment["HOME"] = str(folder)
        silent = ("qsub", "-m", "n", "-j", "oe", "-o", "/dev/null")
        site.must(*silent, "-J", "1-20", "--", "true")
        site.must(*silent, "--", "true")
        site.must(*silent, "--", "false")
        site.must("sched", "--until-idle", "--linger", "0")
        site.must(*silent, str(script))
        for _ in range(HELD):
            site.must(*silent, "-h", "--", "true")
        site.wait_until_quiet()
        site.must("qadm", "backup", str(folder / "backup"))
        shutil.copytree(site.spool, folder / "spool", ignore=shutil.ignore_patterns("sched.*"))
        return Original(folder, tuple(steady(site.must(*query)) for query in QUERIES))


def is_refusal(outcome: Outcome) -> bool:
    """False if it succeeded."""
    said = outcome.err + outcome.out
    if outcome.status:
        expect(outcome.status > 0, f"a crash: {outcome}")
        has_cure = "jobs.mdb is damaged" in said and "qadm restore" in said
        # A head that claims terabytes cannot be mapped; qadm(8) tells of this.
        expect(has_cure or "jobs.mdb: Cannot allocate memory" in said, f"no cure: {outcome}")
    return outcome.status != 0


def judge(site: Site, original: Original, harmed: bytes) -> None:
    store = site.spool / "jobs.mdb"
    is_noticed = is_refusal(site.run("qadm", "check"))
    refusals = [is_refusal(site.run("qadm", "backup", "new"))]
    expect(refusals[0] == is_noticed, "qadm backup and qadm check disagree")
    for query, answer in zip(QUERIES, original.answers):
        outcome = site.run(*query)
        refusals.append(is_refusal(outcome))
        expect(refusals[-1] or steady(outcome.out) == answer, f"{query} is wrong: {outcome}")
    expect(store.read_bytes() == harmed, "reading it changed it")
    submitted = site.run("qsub", "-h", "--", "true")
    refusals.append(is_refusal(submitted))
    expect(refusals[-1] or submitted.out.startswith(f"{HELD + 5}."), f"a wrong id: {submitted}")
    refusals.append(is_refusal(site.run("sched", "--until-idle", "--linger", "0")))
    site.wait_until_quiet()
    ran = site.run("qstat", "-x", "-f", "4")
    expect(is_refusal(ran) or refusals[-1] or "Exit_status = 0" in ran.out, f"job 4: {ran}")
    expect(is_noticed or not any(refusals), "qadm check missed it")
    if is_noticed:
        site.spool.rename(site.folder / "damaged")
        site.must("qadm", "restore", str(original.folder / "backup"))
        expect(site.must("qselect") == original.answers[-1], "the restored jobs differ")


def attempt(build: Path, original: Original, harm: Harm) -> str:
    with site_of(build / "bin") as site:
        site.configure(*QUIET)
        shutil.copytree(original.folder / "spool", site.spool)
        harmed = harm.done_to((site.spool / "jobs.mdb").read_bytes())
        (site.spool / "jobs.mdb").write_bytes(harmed)
        try:
            judge(site, original, harmed)
        except Broken as broken:
            return f"page {harm.at // PAGE}, byte {harm.at % PAGE}: {broken}"
    return ""


def harms(size: int) -> Iterator[tuple[str, list[Harm]]]:
    pages = range(0, size, PAGE)
    chance = random.Random(size)
    yield "cut short", [Harm(page + more) for page in pages for more in (0, PAGE - 1)]
    for by in "zeroes", "noise":
        yield f"with a page of {by}", [Harm(page, PAGE, by) for page in pages]
        yield f"with a sector of {by}", [
            Harm(page + chance.randrange(0, PAGE, 512), 512, by) for page in pages
        ]
    yield "with noise below a page's header", [
        Harm(page + PAGE_HEADER, PAGE - PAGE_HEADER, "noise") for page in pages
    ]
    yield "with a wrong bit in a head", [
        Harm(page + at, 1, "a bit") for page in pages[:2] for at in range(HEAD_SIZE)
    ]


def run(report: Report, pool: Executor) -> None:
    with TemporaryDirectory() as folder:
        original = pool.submit(make_original, report.build, Path(folder)).result()
        for name, cases in harms((original.folder / "spool/jobs.mdb").stat().st_size):
            name = f"a spool {name}"
            if re.search(report.options.only, name):
                one = partial(attempt, report.build, original)
                results = list(pool.map(one, report.sample(name, cases)))
                report.test(name, len(results), [result for result in results if result])
