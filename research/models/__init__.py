from research.models.annotations import Annotation
from research.models.copies import Copy
from research.models.jobs import ENDED_BADLY, LIVE, ON_THE_ENGINE, Attachment, Job, Order, State
from research.models.kinds import RESEARCH_KINDS, Kind
from research.models.operations import FileStore, Lease, ProviderSettings
from research.models.reports import Chart, Reply, Report, Snapshot
from research.models.steps import Step
from research.models.usage import Usage

__all__ = [
    "ENDED_BADLY",
    "LIVE",
    "ON_THE_ENGINE",
    "RESEARCH_KINDS",
    "Annotation",
    "Attachment",
    "Chart",
    "Copy",
    "FileStore",
    "Job",
    "Kind",
    "Lease",
    "Order",
    "ProviderSettings",
    "Reply",
    "Report",
    "Snapshot",
    "State",
    "Step",
    "Usage",
]
