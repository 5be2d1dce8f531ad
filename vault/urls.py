from django.urls import path

from vault.views import history, notes

urlpatterns = [
    path("notes/", notes.notes, name="notes"),
    path("notes/new/", notes.edit, name="new_record"),
    path("notes/profile/", notes.edit_profile, name="profile"),
    path("notes/export/", notes.export, name="export_notes"),
    path("notes/import/", notes.new_import, name="new_import"),
    path("notes/import/<uuid:import_id>/", notes.import_progress, name="import"),
    path("notes/import/<uuid:import_id>/undo/", history.undo_import, name="undo_import"),
    path("notes/removed/", history.removed, name="removed"),
    path("notes/removed/restore/", history.restore_removed, name="restore_removed"),
    path("notes/removed/delete/", history.delete_removed, name="delete_removed"),
    path("notes/removed/<uuid:record_id>/", history.removed_note, name="removed_note"),
    path("notes/versions/<uuid:version_id>/", history.version, name="version"),
    path("notes/versions/<uuid:version_id>/restore/", history.restore, name="restore_version"),
    path(
        "notes/<uuid:record_id>/versions/delete/", history.delete_versions, name="delete_versions"
    ),
    path("notes/<uuid:record_id>/", notes.record, name="record"),
    path("notes/<uuid:record_id>/edit/", notes.edit, name="edit_record"),
    path("notes/<uuid:record_id>/mark/", notes.mark, name="mark_record"),
    path("notes/<uuid:record_id>/allow/", notes.allow_copy, name="allow_copy"),
    path("notes/<uuid:record_id>/delete/", notes.delete, name="delete_record"),
    path(
        "collections/<uuid:collection_id>/rename/",
        notes.rename_collection,
        name="rename_collection",
    ),
    path(
        "collections/<uuid:collection_id>/delete/",
        notes.delete_collection,
        name="delete_collection",
    ),
]
