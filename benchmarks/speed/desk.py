"""The pages of an ordinary morning, and keeping a folder in step."""

from collections.abc import Iterator

from benchmarks.figures import Figure, p95, require, seconds_of
from benchmarks.prose import Writer
from benchmarks.sites import PERSON, Setup
from benchmarks.speed.pages import view
from tests.real_site import eventually
from tests.small_web import SmallWeb

CLAIMS, PAGES = 150, 30


def pages(setup: Setup) -> Iterator[Figure]:
    writer = Writer(0)
    with SmallWeb() as web, setup.site(ALLOW_PRIVATE_URLS="1") as site:
        site.inside("seeding.history", jobs=2000, missions=200)
        site.serve_with_workers()
        site.sign_in()
        lines = []
        for number in range(PAGES):
            facts = [f"The {writer.words(9)} costs {n} EUR." for n in range(CLAIMS // PAGES)]
            url = web.publish(f"Survey {number}", *facts, host=number % len(web.servers))
            lines += [f"{fact.replace(' 3 ', ' 30 ')[:-1]} ([source]({url}))." for fact in facts]
        id = site.call("POST", "/checks", text="\n\n".join(lines))["id"]
        claims = eventually(lambda: site.call("GET", f"/checks/{id}")["claims"])
        require(len(claims) == CLAIMS, f"only {len(claims)} claims were checked")
        for name, *page in (
            ("home, with 2,000 jobs", "/", 'href="/research/', 20),
            ("200 missions", "/missions/", 'href="/missions/', 50),
            (f"a report with {CLAIMS} checked claims", f"/research/{id}/", 'class="cite"', CLAIMS),
        ):
            yield Figure(f"{name}, p95", p95([view(site, *page) for _ in range(60)]), "ms", 100)


def sync(setup: Setup) -> Iterator[Figure]:
    count, writer = setup.scaled(10_000, 20), Writer(0)
    with setup.site() as site:
        for number in range(count):
            (folder := site.folder / "vault" / str(number // 100)).mkdir(
                parents=True, exist_ok=True
            )
            (folder / f"{number}.md").write_text(writer.paragraph(2048))
        command = ("sync", PERSON, "vault", "--collection", "Vault")
        yield Figure(
            f"first `sync` of {count:,} notes of 2 KB", seconds_of(site.run, *command), "s"
        )
        yield Figure("again, with none changed", seconds_of(site.run, *command), "s", 3)
        require(f"{count} unchanged" in site.run(*command).stdout, "the notes were not all there")
