from vault.showing import as_html

NOTE = "### Offers\n\n| Firm | Price |\n| --- | --: |\n| A \\| <b> | 9 |\n\n```\n# code\n```\n#tag"


def test_a_notes_page_shows_its_headings_and_tables(ada):
    page = ada.read(ada.note("Roof", NOTE).get_absolute_url())

    assert "<h2>Offers</h2>" in page
    assert "<tr><th>Firm</th><th>Price</th></tr>" in page
    assert "<tbody><tr><td>A | &lt;b&gt;</td><td>9</td></tr></tbody>" in page
    assert '<p class="as-typed">```\n# code\n```\n#tag</p>' in page


def test_a_cited_row_is_marked_in_each_of_its_cells():
    html = as_html(NOTE, [(NOTE.index("| A"), NOTE.index("\n\n```"))])

    assert '<td><mark id="place"> A | &lt;b&gt; </mark></td><td><mark> 9 </mark></td>' in html


def test_a_bar_in_code_parts_no_cells():
    assert "<td>`ls | wc`</td><td>n</td>" in as_html("| A | B |\n|-|-|\n| `ls | wc` | n |")
