"""Real Ollama on loopback, with a small real model.

`python -m tests.servers.ollama --size 1.7B` serves one by hand. A model is downloaded on first
use, and kept in the folder that NIGHTBRIEF_TEST_CACHE names, or else in the user's cache.
"""

import argparse
import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

from tests.environment import CACHE
from tests.real_site import free_port

SIZES = ("135M", "360M", "1.7B")
START_SECONDS = 60
MODELFILE = '''FROM ./weights
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_start|>
PARAMETER stop <|im_end|>
'''


def program():
    return shutil.which("ollama") or shutil.which("ollama", path=CACHE / "ollama" / "bin")


def is_installed():
    return program() is not None


def install():
    """Put conda-forge's CPU build into the cache, unless there is an Ollama already."""
    with _lock("ollama"):
        if is_installed():
            return
        if not shutil.which("micromamba"):
            sys.exit("The tests need Ollama. Put either ollama or micromamba on PATH.")
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", CACHE / "ollama"]
        channel = ["--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, *channel, "ollama=*=cpu*"], check=True)


class Ollama:
    def __init__(self, size="135M", context=8192, port=None):
        self.size = size
        self.context = context
        self.port = port
        self.model = f"smollm2:{size.lower()}"
        self.models = CACHE / f"smollm2-{size}"

    def __enter__(self):
        self.prepare()
        self.port = self.port or free_port()
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self._running = ExitStack()
        self._running.enter_context(self._serve(self.models, self.port))
        return self

    def __exit__(self, *exception):
        self._running.close()

    def prepare(self):
        """Import the model. Its folder gets its name last, so it is never seen half made."""
        with _lock(self.models.name):
            if self.models.is_dir():
                return
            staging = self.models.with_name(f"{self.models.name}.partial")
            shutil.rmtree(staging, ignore_errors=True)
            self._import(staging)
            (staging / "models").rename(self.models)
            shutil.rmtree(staging)

    def _import(self, folder):
        import huggingface_hub

        huggingface_hub.snapshot_download(
            f"HuggingFaceTB/SmolLM2-{self.size}-Instruct",
            local_dir=folder / "weights",
            allow_patterns=["model.safetensors", "*config.json", "tokenizer.json", "special_*"],
        )
        # The tests' model shares the cores, and its threads would spin as they wait for each other.
        threads = "PARAMETER num_thread 1\n" if self.size == SIZES[0] else ""
        (folder / "Modelfile").write_text(MODELFILE + threads)
        with self._serve(folder / "models", free_port()) as environment:
            create = [program(), "create", self.model, "--quantize", "q4_K_M"]
            done = subprocess.run(create, cwd=folder, env=environment, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"Ollama could not import the model: {done.stderr[-500:]!r}")
        # Ollama keeps a copy of the unquantised weights, which is three times as large.
        manifest = next(p for p in (folder / "models/manifests").rglob("*") if p.is_file())
        for blob in (folder / "models/blobs").iterdir():
            if blob.name.replace("-", ":") not in manifest.read_text():
                blob.unlink()

    @contextmanager
    def _serve(self, models, port):
        with tempfile.TemporaryDirectory(prefix="nightbrief-ollama-") as home:
            environment = {
                "PATH": os.environ["PATH"],
                "HOME": home,
                "OLLAMA_CONTEXT_LENGTH": str(self.context),
                "OLLAMA_HOST": f"127.0.0.1:{port}",
                "OLLAMA_MODELS": str(models),
                "OLLAMA_NO_CLOUD": "1",
                "OLLAMA_NOPRUNE": "1",  # servers share the folder, so none may tidy it
            }
            log = Path(home, "log")
            with log.open("wb") as output:
                process = subprocess.Popen(
                    [program(), "serve"],
                    env=environment,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,  # the model runs in a child, which must end too
                )
            try:
                _wait_until_listening(process, log)
                httpx.get(f"http://127.0.0.1:{port}/", timeout=START_SECONDS, trust_env=False)
                yield environment
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def _wait_until_listening(process, log):
    """Its own log is asked, since a port that answers may belong to another server."""
    deadline = time.monotonic() + START_SECONDS
    while "Listening on" not in log.read_text(errors="replace"):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"Ollama did not start: {log.read_text(errors='replace')[-500:]}")
        time.sleep(0.05)


@contextmanager
def _lock(name):
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def main():
    parser = argparse.ArgumentParser(description="Serve SmolLM2 with Ollama on loopback.")
    parser.add_argument("--size", choices=SIZES, default="135M")
    parser.add_argument("--context", type=int, default=8192, help="tokens")
    parser.add_argument("--port", type=int, help="a free one by default")
    parser.add_argument("--prepare", action="store_true", help="install and import, then stop")
    options = parser.parse_args()
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    install()
    ollama = Ollama(options.size, options.context, options.port)
    if options.prepare:
        ollama.prepare()
        return
    with suppress(KeyboardInterrupt), ollama:
        print(f"LLM_BASE_URL={ollama.url}\nLLM_MODEL={ollama.model}", flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
