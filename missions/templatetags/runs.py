from django import template

from missions.running import plans

register = template.Library()
register.filter("standing_in_words", plans.in_words)


@register.filter
def names(pages: list[tuple[str, str]]) -> str:
    return ", ".join(name for _address, name in pages)
