"""`python -m tests.packaging` installs Nightbrief outside the checkout, in two ways, and uses it.

The git URL installs the last commit. The wheel is built from the files as they are.
"""

import re
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from simulator import Simulator
from tests.language import real_models
from tests.processes.support import BRIEF, ended, signed_in, start
from tests.real_site import RealSite, eventually
from tests.small_web import SmallWeb

ROOT = Path(__file__).resolve().parents[1]
FACT = "Heat pump grants in Denmark are 27,000 kroner for each house."
IN_OTHER_WORDS = "Wie hoch ist der dänische Zuschuss für Wärmepumpen?"


def main():
    with tempfile.TemporaryDirectory(prefix="nightbrief-packaging-") as name:
        folder = Path(name)
        programs = folder / "venv" / "bin"
        pip = [programs / "pip", "--disable-pip-version-check"]
        run(folder, sys.executable, "-m", "build", "--outdir", folder, ROOT)  # by way of the sdist
        (wheel,) = folder.glob("*.whl")
        # The two installs share the declared dependencies, and nothing else is there.
        venv.create(programs.parent, with_pip=True)
        for way, source in {"wheel": wheel, "git": f"git+{ROOT.as_uri()}"}.items():
            run(folder, *pip, "install", "--constraint", ROOT / "constraints.txt", source)
            use(programs / "nightbrief", folder / way)
            run(folder, *pip, "uninstall", "--yes", "nightbrief")
            print(f"The {way} install works.", flush=True)


def run(folder, *command):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def use(program, folder):
    with Simulator() as sim, SmallWeb() as web:
        gemini = {"GEMINI_API_KEY": "test-key", "GEMINI_BASE_URL": sim.gemini_url}
        search = {"SEARXNG_URL": web.url, "SEARCH_SOURCES": "searxng", "ALLOW_PRIVATE_URLS": "true"}
        web.publish("Heat pump grants", FACT)
        more = {"POLL_SECONDS": "0.5", "MODELS_DIR": str(real_models.FOLDER)}
        with RealSite(folder, "", [program], **more, **gemini, **search) as site:
            assert "heat pump" in site.run("ask", BRIEF).stdout.lower()

            olga = site.add_user("olga", 5000, "--operator")
            server = site.serve()
            checked = site.run("doctor", check=False).stdout
            assert "The small models answer." in checked, checked
            job_id = start(site, olga)
            assert ended(site, olga, job_id)["status"] == "completed"
            # The engine and its parsers are processes of their own, which must find the package.
            own = start(site, olga, provider="engine")
            assert ended(site, olga, own)["result"]["answer"]["citations"][0]["quotes"] == [FACT]
            eventually(lambda: FACT in site.api(olga, "GET", f"/search?q={IN_OTHER_WORDS}").text)
            with signed_in(site.url, "olga") as browser:
                for path in ("/", f"/research/{job_id}/", f"/research/{own}/sources/1/", "/admin/"):
                    load_with_static_files(browser, path)
                german = browser.get("/", headers={"Accept-Language": "de"})
                assert "Neue Recherche" in german.text

            export = f"/research/async/{job_id}/export?format="
            site.api(olga, "GET", export + "html").raise_for_status()
            advice = site.api(olga, "GET", export + "pdf").json()["error"]["message"]
            assert re.search(r"install.*documents", advice), advice

            server.terminate()
            assert server.wait(180) == 0


def load_with_static_files(browser, path):
    page = browser.get(path).raise_for_status().text
    files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page)
    assert files, path
    for file in files:
        browser.get(file).raise_for_status()


if __name__ == "__main__":
    main()
