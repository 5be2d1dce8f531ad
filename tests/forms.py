"""A form as a browser holds it: opened at one time, and sent at another."""

from bs4 import BeautifulSoup


class OpenForm:
    """The page's form that has a field called `having`."""

    def __init__(self, person, path, having, response=None):
        self.person = person
        page = BeautifulSoup(response.text if response else person.read(path), "html.parser")
        form = page.find(attrs={"name": having}).find_parent("form")
        self.path, self.fields = form.get("action") or path, {}
        for control in form.select("input[name], textarea[name], select[name]"):
            self.fields.setdefault(control["name"], []).extend(_values(control))

    def send(self, **typed):
        return self.person.submit(self.path, **self.fields | typed)


def _values(control):
    if control.name == "textarea":
        return [control.text.removeprefix("\n").replace("\r\n", "\n").replace("\n", "\r\n")]
    if control.name == "select":
        first = [] if control.has_attr("multiple") else control.select("option")[:1]
        return [option["value"] for option in control.select("[selected]") or first]
    if control.get("type") in ("checkbox", "radio"):
        return [control.get("value", "on")] if control.has_attr("checked") else []
    return [] if control.get("type") in ("submit", "file") else [control.get("value", "")]
