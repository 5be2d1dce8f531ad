from research.models.jobs import ENDED_BADLY, LIVE, Attachment, Job, Kind, Order, State
from research.models.operations import Duty, FileStore, ProviderSettings
from research.models.reports import Chart, Reply, Report

__all__ = [
    "ENDED_BADLY",
    "LIVE",
    "Attachment",
    "Chart",
    "Duty",
    "FileStore",
    "Job",
    "Kind",
    "Order",
    "ProviderSettings",
    "Reply",
    "Report",
    "State",
]
