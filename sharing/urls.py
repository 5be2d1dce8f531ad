from django.urls import include, path

from sharing import owners, visitors

_of_a_link = [
    path("", visitors.shared, name="shared"),
    path("sentences/<int:number>/", visitors.sentence),
    path("citations/<int:place>/<int:number>/", visitors.citation),
    path("cells/<slug:row>/<slug:column>/", visitors.cell),
    path("charts/<int:number>", visitors.chart),
]
urlpatterns = [
    path("research/<uuid:job_id>/links/", owners.share_report, name="share_report"),
    path("missions/<uuid:mission_id>/table/links/", owners.share_table, name="share_table"),
    path("links/<uuid:link_id>/revoke/", owners.revoke, name="revoke_link"),
    path("shared/<slug:secret>/", include(_of_a_link)),
]
