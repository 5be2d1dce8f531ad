from django.urls import include, path

from missions.views import composing, consent, home, listing, mission, run, tracking

_of_a_mission = [
    path("", mission.mission, name="mission"),
    path("edit/", composing.edit, name="edit_mission"),
    path("preview/", composing.preview, name="preview_mission"),
    path("runs/", mission.timeline, name="timeline"),
    path("compare/", mission.compare, name="compare_runs"),
    path("table/", tracking.edit, name="table"),
    path("table/<slug:row>/<slug:column>/", tracking.cell, name="cell"),
    path("table.csv", tracking.as_csv, name="table_csv"),
    path("table.xlsx", tracking.as_xlsx, name="table_xlsx"),
    path("suggested-row/", tracking.answer_suggestion, name="answer_suggestion"),
    path("watch-instead/", tracking.watch_instead, name="watch_instead"),
    path("run/", mission.run_now, name="run_now"),
    path("read-everything/", mission.read_everything, name="read_everything"),
    path("consent/passages/", composing.passages, name="preview_passages"),
    path("pause/", mission.set_state, {"state": "paused"}, name="pause_mission"),
    path("resume/", mission.set_state, {"state": "active"}, name="resume_mission"),
    path("archive/", mission.set_state, {"state": "archived"}, name="archive_mission"),
    path("restore/", mission.restore, name="restore_mission"),
    path("duplicate/", mission.duplicate, name="duplicate_mission"),
    path("delete/", mission.delete, name="delete_mission"),
    path("consent/", consent.consent, name="consent"),
    path("consent/revoke/", consent.revoke, name="revoke_consent"),
    path("consent/allow-web/", consent.allow_the_web, name="allow_the_web"),
    path("audit/", consent.receipts, name="mission_receipts"),
    path("audit.csv", consent.receipts_csv, name="mission_receipts_csv"),
]
_of_a_run = [
    path("", mission.run, name="run"),
    path("progress/", run.progress, name="run_progress"),
    path("cancel/", run.cancel, name="cancel_run"),
    path("feedback/", run.feedback, name="run_feedback"),
    path("steps/<int:index>/take/", run.take_step, name="take_step"),
    path("steps/<int:index>/dismiss/", run.dismiss_step, name="dismiss_step"),
]
urlpatterns = [
    path("", home.home, name="home"),
    path("seen/", home.mark_seen, name="mark_seen"),
    path("missions/", listing.all_missions, name="missions"),
    path("missions/change/", listing.change_many, name="change_missions"),
    path("missions/new/more/", composing.more, name="more_choices"),
    path("missions/new/", composing.new, name="new_mission"),
    path("missions/new/preview/", composing.preview, name="preview_new_mission"),
    path("missions/new/passages/", composing.passages, name="preview_new_passages"),
    path("missions/<uuid:mission_id>/", include(_of_a_mission)),
    path("runs/<uuid:run_id>/", include(_of_a_run)),
    path("research/<uuid:job_id>/delete/", mission.delete_report, name="delete_report"),
    path("research/<uuid:job_id>/tables/<int:number>/", tracking.track, name="track_table"),
]
