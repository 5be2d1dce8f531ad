import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.callers import Caller
from operations.following import JobCommand
from plumbing.errors import Refusal
from research import schemas
from research.jobs import attachments, exports, standalone
from research.models import State
from research.reports import export
from research.reports.spans import printable


class Command(JobCommand):
    help = "Run one job, with or without a running server, and write its report as Markdown."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("brief")
        parser.add_argument("--provider", metavar="ID")
        parser.add_argument(
            "--attach", type=Path, action="append", metavar="FILE", help="a file for the brief"
        )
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
        attach: list[Path] | None,
        **options: Any,
    ) -> None:
        format = _format_of(output) if output else ""
        ask, files = standalone.Ask(brief, provider), list(map(_file, attach or ()))
        job = self.follow(standalone.start_with_files(Caller(self.payer(user)), ask, files))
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


def _file(path: Path) -> tuple[str, bytes]:
    try:
        with path.open("rb") as file:
            return path.name, file.read(attachments.MAX_BYTES + 1)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}. Nothing was started.") from None


def _format_of(output: Path) -> str:
    """Checked first, so that nobody pays for a report that cannot be written."""
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise Refusal(f"{output} cannot be written. Nothing was started.")
    suffix = output.suffix.lower().removeprefix(".")
    if suffix in ("docx", "pdf") and not export.documents_installed():
        raise Refusal('Word and PDF need pip install ".[documents]". Nothing was started.')
    return suffix if suffix in export.FORMATS else "md"
