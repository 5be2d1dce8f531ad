from typing import Any

from tqdm import tqdm

from accounts.commands import NightbriefCommand
from language import models
from library import embedding
from plumbing.errors import SetupProblem


class Command(NightbriefCommand):
    help = "Embed the notes and reports that are waiting, so that they are found by their meaning."

    def handle(self, **options: Any) -> None:
        if not models.ready():
            raise SetupProblem("The small models are missing. Fetch them with `nightbrief models`.")
        texts = tqdm(
            embedding.embed_in_turn(), total=embedding.waiting(), unit="text", disable=None
        )
        try:
            count = sum(texts)
        except models.Unavailable as cause:
            raise SetupProblem(f"{cause} What was embedded so far is kept.") from None
        self.stdout.write(f"Notes and reports embedded: {count:,}. None is waiting.")
