from django import template

from missions.tracking.picking import with_struck

register = template.Library()
register.filter("struck", with_struck)
