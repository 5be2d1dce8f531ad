from datetime import timedelta
from typing import Any

from django.utils import timezone

from accounts.commands import NightbriefCommand
from research.models import LIVE, Job

SECOND = timedelta(seconds=1)
ROW = "{:36}  {:12}  {:24}  {:10}  {:>8}  {:>11}  {}"


class Command(NightbriefCommand):
    help = "List live jobs with their age, last poll and last error."

    def handle(self, **options: Any) -> None:
        jobs = Job.objects.filter(state__in=LIVE).select_related("owner").order_by("created_at")
        if not jobs:
            self.stdout.write("No job is live.")
            return
        self.stdout.write(
            ROW.format("JOB", "USER", "PROVIDER", "STATE", "AGE", "LAST POLL", "LAST ERROR")
        )
        for job in jobs:
            polled = "never"
            if job.polled_at:
                polled = f"{SECOND * ((timezone.now() - job.polled_at) // SECOND)} ago"
            cells = [
                job.pk,
                job.owner,
                job.provider_id,
                job.state,
                job.elapsed,
                polled,
                job.error_code or "-",
            ]
            self.stdout.write(ROW.format(*map(str, cells)))
