from django.urls import path

from library import views

urlpatterns = [
    path("library/", views.search, name="library"),
    path("library/answer/", views.answer, name="answer"),
    path("library/ask-notes/", views.ask_notes, name="ask_notes"),
    path("library/answer/<uuid:job_id>/", views.follow_up, name="follow_up_answer"),
    path("compare/", views.new_comparison, name="new_comparison"),
    path("compare/<uuid:comparison_id>/", views.comparison, name="comparison"),
]
