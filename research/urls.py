from django.urls import include, path

from research.views import checks, citations, jobs, snapshots, steering

_of_a_job = [
    path("", jobs.job, name="job"),
    path("progress/", jobs.progress, name="job_progress"),
    path("charts/<int:number>", jobs.chart, name="chart"),
    path("sources/<int:number>/", snapshots.snapshot, name="snapshot"),
    path("suggestions/", jobs.search_suggestions, name="search_suggestions"),
    path("evidence/", jobs.check_evidence, name="evidence"),
    path("sentences/<int:number>/", citations.sentence, name="sentence"),
    path("citations/<int:place>/<int:number>/", citations.citation, name="citation"),
    path("check/", checks.check_a_report, name="check_report"),
    path("find-a-source/", checks.look_for_a_source, name="look_for_a_source"),
    path("marks/", checks.mark, name="mark"),
    path("marks/<uuid:annotation_id>/remove/", checks.unmark, name="unmark"),
    path("export/<slug:format>", jobs.export, name="export"),
    path("cancel/", jobs.cancel, name="cancel_job"),
    path("steer/", steering.steer, name="steer"),
    path("revise/", steering.revise, name="revise"),
    path("try-again/", steering.try_again, name="try_again"),
    path("approve/", jobs.approve, name="approve_plan"),
    path("discard/", jobs.discard, name="discard_plan"),
    path("refine/", jobs.follow_up, {"action": "refine"}, name="refine_plan"),
    path("ask/", jobs.follow_up, {"action": "ask"}, name="ask_about"),
    path("further/", jobs.follow_up, {"action": "further"}, name="research_further"),
]
urlpatterns = [
    path("check/", checks.check_a_text, name="check_text"),
    path("research/<uuid:job_id>/", include(_of_a_job)),
]
