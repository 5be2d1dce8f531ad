from collections.abc import Callable

from django.urls import URLPattern, include, path

from sharing import owners, showing, visitors

_OF_A_REPORT: dict[str, visitors.View] = {
    "sentences/<int:number>/": showing.sentence,
    "citations/<int:place>/<int:number>/": showing.citation,
    "charts/<int:number>": showing.chart,
}
_OF_A_TABLE: dict[str, visitors.View] = {"cells/<slug:row>/<slug:column>/": showing.cell}


def _routes(
    opening: Callable[[visitors.View], visitors.View], parts: dict[str, visitors.View]
) -> list[URLPattern]:
    whole = {"": visitors.whole_page}
    return [path(route, opening(view)) for route, view in (whole | parts).items()]


urlpatterns = [
    path("research/<uuid:job_id>/links/", owners.share, name="share_report"),
    path(
        "research/<uuid:job_id>/links/preview/<slug:choices>/",
        include(_routes(owners.in_preview, _OF_A_REPORT)),
    ),
    path("missions/<uuid:mission_id>/table/links/", owners.share, name="share_table"),
    path(
        "missions/<uuid:mission_id>/table/links/preview/<slug:choices>/",
        include(_routes(owners.in_preview, _OF_A_TABLE)),
    ),
    path("links/<uuid:link_id>/revoke/", owners.revoke, name="revoke_link"),
    path("shared/<slug:secret>/", include(_routes(visitors.by_link, _OF_A_REPORT | _OF_A_TABLE))),
]
