from django.urls import include, path

from research.views import jobs, shelves, snapshots

_of_a_job = [
    path("", jobs.job, name="job"),
    path("progress/", jobs.progress, name="job_progress"),
    path("charts/<int:number>", jobs.chart, name="chart"),
    path("sources/<int:number>/", snapshots.snapshot, name="snapshot"),
    path("suggestions/", jobs.search_suggestions, name="search_suggestions"),
    path("evidence/", jobs.check_evidence, name="evidence"),
    path("export/<slug:format>", jobs.export, name="export"),
    path("cancel/", jobs.cancel, name="cancel_job"),
    path("approve/", jobs.approve, name="approve_plan"),
    path("discard/", jobs.discard, name="discard_plan"),
    path("refine/", jobs.follow_up, {"action": "refine"}, name="refine_plan"),
    path("ask/", jobs.follow_up, {"action": "ask"}, name="ask_about"),
    path("further/", jobs.follow_up, {"action": "further"}, name="research_further"),
]
urlpatterns = [
    path("library/", shelves.search, name="library"),
    path("compare/", shelves.new_comparison, name="new_comparison"),
    path("compare/<uuid:comparison_id>/", shelves.comparison, name="comparison"),
    path("research/<uuid:job_id>/", include(_of_a_job)),
]
