import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.callers import Caller
from operations.following import JobCommand, printable
from plumbing.errors import Refusal
from research import schemas
from research.jobs import exports, standalone
from research.models import State
from research.reports import export

PROGRESS_SECONDS = 10


class Command(JobCommand):
    help = "Run one job, with or without a running server, and write its report as Markdown."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("brief")
        parser.add_argument("--provider", metavar="ID")
        self.add_user_argument(parser)
        parser.add_argument(
            "-o",
            "--output",
            type=Path,
            metavar="FILE",
            help="write here, with charts: as Markdown, or as .html, .docx or .pdf",
        )

    def handle(
        self,
        brief: str,
        provider: str | None,
        user: str | None,
        output: Path | None,
        **options: Any,
    ) -> None:
        format = _format_of(output) if output else ""
        job = self.follow(
            standalone.start(Caller(self.payer(user)), standalone.Ask(brief, provider))
        )
        if result := schemas.result(job):
            if output:
                output.write_bytes(exports.as_file(job, format).data)
                self.tell(f"Wrote {output}")
            else:
                text = "\n\n".join(
                    [*(f"> {each}" for each in result.notices), result.answer.answer]
                )
                self.stdout.write(printable(text))
        if job.state != State.COMPLETED:
            causes = job.error_detail if job.provider.runs_here else ""
            raise CommandError(printable(f"{job.explanation} {causes}".strip()))


def _format_of(output: Path) -> str:
    """Checked first, so that nobody pays for a report that cannot be written."""
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise Refusal(f"{output} cannot be written. Nothing was started.")
    suffix = output.suffix.lower().removeprefix(".")
    if suffix in ("docx", "pdf") and not export.documents_installed():
        raise Refusal('Word and PDF need pip install ".[documents]". Nothing was started.')
    return suffix if suffix in export.FORMATS else "md"
