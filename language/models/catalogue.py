"""Which models are used, down to the byte."""

from dataclasses import dataclass
from pathlib import Path

DIMENSIONS = 384
# Change it with the embedding model, its graph or MAX_TOKENS, and clear the stored vectors.
EMBEDDING_ID = "granite-97m-r2.1"
MAX_TOKENS = 512


@dataclass(frozen=True)
class File:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    licence: str
    files: tuple[File, ...]

    def home(self, folder: Path) -> Path:
        return folder / f"{self.repository.partition('/')[2]}-{self.revision[:12]}"


MODELS = {
    "embedding": Model(
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        "d0638e6c9b1f30388df3fd3187951b547c422883",
        "Apache-2.0",
        (
            File(
                "tokenizer.json",
                25_301_672,
                "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
            ),
            File(
                "model.safetensors",
                194_889_568,
                "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
            ),
        ),
    ),
    "entailment": Model(
        "cross-encoder/nli-deberta-v3-xsmall",
        "a150876415327c80daeff35ca6f68f5ed8cf5c24",
        "Apache-2.0",
        (
            File(
                "tokenizer.json",
                8_656_624,
                "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
            ),
            File(
                "model.safetensors",
                283_353_172,
                "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
            ),
        ),
    ),
}


def total_bytes() -> int:
    return sum(file.size for model in MODELS.values() for file in model.files)


def missing_bytes(folder: Path) -> int:
    """A file gets its name only once its checksum is right, so its size is enough to look at."""
    return sum(
        file.size
        for model in MODELS.values()
        for file in model.files
        if size_of(model.home(folder) / file.name) != file.size
    )


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
