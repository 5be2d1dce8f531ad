"""The process that runs the models for a whole site.

Each text is run alone. On a CPU that is as fast as a batch, and its result depends on no other.
"""

import ctypes
import json
import os
import resource
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reports to its maker by default

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from language.models.catalogue import MAX_TOKENS, MODELS

MAX_BATCH_THREADS = 4  # each takes up to 50 MiB


class Runner:
    """The graph comes with Nightbrief, and points into the publisher's file for its weights."""

    def __init__(self, name: str, folder: Path) -> None:
        home = MODELS[name].home(folder)
        self._tokenizer = Tokenizer.from_file(home / "tokenizer.json").compile()
        _give_memory_back()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", str(home)
        )
        graph = Path(__file__).with_name(f"{name}.onnx").read_bytes()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        _give_memory_back()

    def __call__(self, texts: list[str]) -> bytes:
        tokens = self._tokenizer.encode(
            texts if len(texts) == 2 else texts[0],
            encode_special_tokens=True,  # a page's "[SEP]" is only text
            padding=None,
            truncation=Truncation(MAX_TOKENS),
        )
        return self._session.run(None, {"ids": np.array([tokens.ids], np.int64)})[0].tobytes()


class Server:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._runners: dict[str, Runner] = {}
        self._loading = {name: threading.Lock() for name in MODELS}
        threads = min(os.cpu_count() or 1, MAX_BATCH_THREADS)
        self._lanes = {
            "quick": ThreadPoolExecutor(2),
            "batch": ThreadPoolExecutor(threads, initializer=_give_way, initargs=(5,)),
            "background": ThreadPoolExecutor(1, initializer=_give_way, initargs=(10,)),
        }

    def serve(self, listener: socket.socket, path: Path, made: int, idle_seconds: float) -> None:
        listener.settimeout(0.25)
        answering: list[threading.Thread] = []
        last_busy = time.monotonic()
        while True:
            with suppress(TimeoutError):
                answering.append(threading.Thread(target=self._answer, args=listener.accept()[:1]))
                answering[-1].start()
            if answering:
                last_busy = time.monotonic()
                answering = [thread for thread in answering if thread.is_alive()]
            elif time.monotonic() - last_busy > idle_seconds or _made(path) != made:
                return

    def _answer(self, connection: socket.socket) -> None:
        with connection, connection.makefile("rb") as lines:
            connection.settimeout(60)
            request = json.loads(lines.readline())
            name = request["model"]
            with self._loading[name]:
                if name not in self._runners:
                    self._runners[name] = Runner(name, self._folder)
            for row in self._lanes[request["lane"]].map(self._runners[name], request["inputs"]):
                connection.sendall(row)


def _give_memory_back() -> None:
    """Loading needs several times what it keeps."""
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)


def _give_way(niceness: int) -> None:
    if sys.platform == "linux":  # elsewhere it would apply to all threads
        os.nice(niceness)


def _made(path: Path) -> int | None:
    """The socket is removed to stop this process, and a successor may have made another."""
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold texts
    folder, descriptor, path, made, idle_seconds = sys.argv[1:]
    listener = socket.socket(fileno=int(descriptor))
    Server(Path(folder)).serve(listener, Path(path), int(made), float(idle_seconds))
    os._exit(0)  # at once: a caller who connects meanwhile has to start again
