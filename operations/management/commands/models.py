from typing import Any

from django.core.management.base import CommandError
from tqdm import tqdm

from accounts.commands import NightbriefCommand
from language import models
from language.models import catalogue
from operations import small_models


class Command(NightbriefCommand):
    help = "Fetch the two small models into MODELS_DIR, or check the files that are there."

    def handle(self, **options: Any) -> None:
        for model in catalogue.MODELS.values():
            self.stdout.write(f"{model.repository} ({model.licence})")
        self.stdout.flush()
        total = catalogue.total_bytes()
        with tqdm(total=total, unit="B", unit_scale=True, disable=models.ready()) as bar:
            try:
                models.fetch(lambda fetched: bar.update(max(fetched - bar.n, 0)))
            except models.NotFetched as error:
                raise CommandError(f"The small models could not be fetched. {error}") from None
            except KeyboardInterrupt:
                raise CommandError("Stopped. The files that are whole are kept.") from None
        models.stop()  # it may have a file open that was just replaced
        self.stdout.write(small_models.describe(models.state()))
