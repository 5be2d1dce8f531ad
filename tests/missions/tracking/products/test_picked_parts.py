"""Choosing what counts on a watched page, as a person does."""

import re
from html import unescape

from missions.models import Mission
from tests.forms import OpenForm
from tests.missions.tracking.conftest import Watch, told
from tests.missions.tracking.products.conftest import copy_path
from tests.research.tracking.shop_pages import PRICE, html


def press(watch, label):
    form = re.search(rf'<form[^>]*action="([^"]*part/)"((?:(?!</form>).)*){label}', watch.page())
    fields = dict(re.findall(r'name="(\w+)"(?: value="([^"]*)")?', unescape(form[2])))
    watch.person.submit(form[1], **fields)


def pick(watch, words, action):
    page = watch.person.read(copy_path(watch))
    box = re.search(rf'name="box" value="(\d+)"[^>]*>{words}', page)[1]
    return OpenForm(watch.person, copy_path(watch), "version").send(box=box, action=action)


def test_one_click_moves_a_part_between_ignore_and_tell_me(ada, watch, shop):
    def day(n):
        shop(more=f"<p class=tip>Tip {n}</p><p class=stars>12{n} reviews</p>")
        return [each["new"] for each in watch.next_day()["items"]]

    day(1)
    assert day(2) == ["Tip 2"]
    press(watch, "Ignore this part")
    press(watch, "Tell me about this part")
    OpenForm(ada, f"{watch.path}/edit/", "pages").send(title="Renamed")
    assert day(3) == ["123 reviews"]

    for part in Mission.objects.get().brief.parts:
        ada.submit(f"{watch.path}/pages/undo/", page=part.page, place=part.place)

    assert day(4) == ["Tip 4"]


def test_an_ignored_paragraph_does_not_silence_the_one_that_takes_its_place(watch, shop):
    shop(more="<p>Tip of the day</p>")
    watch.next_day()
    press(watch, "Ignore this part")
    shop(more="<p>Recalled for a fault</p><p>Tip of the day</p>")

    assert [each["new"] for each in watch.next_day()["items"]] == ["Recalled for a fault"]


def test_a_part_is_picked_on_a_copy_that_loads_nothing(ada, watch, web, url, shop):
    shop(more='<img src="/pixel.png"><p>&lt;script&gt;alert(1)&lt;/script&gt;</p>')
    stale = OpenForm(ada, copy_path(watch), "version")
    watch.next_day()
    assert not re.search("pixel.png|<script>alert", ada.read(copy_path(watch)))
    assert stale.send(box="1", action="only").status_code == 409

    pick(watch, "In stock", "only")
    shop(70)
    assert watch.next_day()["changed"] is False
    web.serve(url, html(f"{PRICE.format(70)}<p class=gone>Sold out</p>"))

    assert told(watch.next_day()) == [("Fjord Lamp", "In stock", "Sold out")]


def test_undoing_the_last_picked_part_watches_the_whole_page_again(ada, watch, shop):
    pick(watch, "In stock", "only")
    pick(watch, "The Fjord lamp has", "tell")
    for price, part in enumerate(Mission.objects.get().brief.parts[1:], 70):
        ada.submit(f"{watch.path}/pages/undo/", page=part.page, place=part.place)
        shop(price)
        changes = told(watch.next_day())
        assert changes == ([("Fjord Lamp", "€70", "€71")] if price == 71 else [])

    assert Mission.objects.get().brief.parts == ()


def test_undoing_a_picked_part_of_a_product_leaves_the_rest_to_its_table(ada, pasted):
    watch = pasted()
    pick(watch, "The Fjord lamp has", "tell")
    rest, part = Mission.objects.get().brief.parts
    ada.submit(f"{watch.path}/pages/undo/", page=part.page, place=part.place)

    assert Mission.objects.get().brief.parts == (rest,)


def test_a_button_can_be_watched_by_its_selector(ada, work, web, url):
    watch = Watch(ada, work, depth="feeds", pages=[f"{url} css: button"])
    for button in ("<button disabled>Sold out</button>", "<button>Add to basket</button>"):
        web.serve(url, html(button))
        changes = watch.next_day()

    assert told(changes) == [("Fjord Lamp", "Sold out", "Add to basket")]
