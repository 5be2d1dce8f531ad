from django.apps import AppConfig
from django.utils import translation

from language.translation import translate_with


class PlumbingConfig(AppConfig):
    name = "plumbing"

    def ready(self) -> None:
        translate_with(translation)
