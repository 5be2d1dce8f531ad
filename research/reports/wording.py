"""The words that an export adds to a report, in the report's language or else in English.

A model wrote the translations, and no native speaker has checked them.
"""

from dataclasses import dataclass
from datetime import date

from language.locales import locale_of
from language.translation import current_language, speaking
from language.translation import gettext as _


@dataclass(frozen=True)
class Wording:
    sources: str = "Sources"
    further_sources: str = "Further sources"
    trail: str = "How this was researched"
    report: str = "Report"
    chart: str = "Chart"
    quotes: str = "Quotes"
    correction: str = "the reader's correction: {}"
    differs: str = "differs from its source"
    evidence: str = "The evidence"
    no_proof: str = "A program compared each cited sentence with its page. A match is not proof."
    verdicts: str = "matches|differs|unclear|not checked"
    private_note: str = "private note"
    own_note: str = "your note"
    published: str = "published {}"
    undated: str = "undated"
    read: str = "read {}"
    short_day: str = "%Y-%m-%d"
    locale: str = "en_GB"

    def day(self, day: date) -> str:
        locale = locale_of(self.locale)
        return str(locale.date_formats["long"].apply(day, locale))

    def remark(self, stored: str) -> str:
        """One on a source, such as "preprint"."""
        with speaking(self.locale):
            return _(stored)


ENGLISH = Wording()
GERMAN = Wording(
    sources="Quellen",
    further_sources="Weitere Quellen",
    trail="So wurde recherchiert",
    report="Bericht",
    chart="Diagramm",
    quotes="Zitate",
    correction="Korrektur beim Lesen: {}",
    differs="weicht von der Quelle ab",
    evidence="Die Belege",
    no_proof="Ein Programm hat jeden belegten Satz mit seiner Seite verglichen. "
    "Eine Übereinstimmung ist kein Beweis.",
    verdicts="stimmt überein|weicht ab|unklar|nicht geprüft",
    private_note="private Notiz",
    own_note="eigene Notiz",
    published="veröffentlicht {}",
    undated="ohne Datum",
    read="gelesen {}",
    short_day="%d.%m.%Y",
    locale="de",
)
FRENCH = Wording(
    further_sources="Autres sources",
    trail="Déroulement de la recherche",
    report="Rapport",
    chart="Graphique",
    quotes="Citations",
    correction="correction à la lecture : {}",
    differs="diffère de sa source",
    evidence="Les preuves",
    no_proof="Un programme a comparé chaque phrase sourcée à sa page. "
    "Une concordance n’est pas une preuve.",
    verdicts="concorde|diffère|incertain|non vérifié",
    private_note="note privée",
    own_note="votre note",
    published="publié le {}",
    undated="sans date",
    read="lu le {}",
    short_day="%d/%m/%Y",
    locale="fr",
)
SPANISH = Wording(
    sources="Fuentes",
    further_sources="Otras fuentes",
    trail="Cómo se investigó",
    report="Informe",
    chart="Gráfico",
    quotes="Citas",
    correction="corrección al leer: {}",
    differs="difiere de su fuente",
    evidence="Las pruebas",
    no_proof="Un programa comparó cada frase citada con su página. "
    "Una coincidencia no es una prueba.",
    verdicts="coincide|difiere|dudoso|sin comprobar",
    private_note="nota privada",
    own_note="nota propia",
    published="publicado el {}",
    undated="sin fecha",
    read="leído el {}",
    short_day="%d/%m/%Y",
    locale="es",
)
JAPANESE = Wording(
    sources="出典",
    further_sources="その他の出典",
    trail="調査の方法",
    report="レポート",
    chart="グラフ",
    quotes="引用",
    correction="読者による訂正：{}",
    differs="出典と相違",
    evidence="根拠",
    no_proof="出典のある各文をプログラムがそのページと照合しました。一致は証明ではありません。",
    verdicts="一致|相違|不明|未確認",
    private_note="非公開のメモ",
    own_note="自分のメモ",
    published="{}公開",
    undated="日付なし",
    read="{}閲覧",
    locale="ja",
)
ALL = (ENGLISH, GERMAN, FRENCH, SPANISH, JAPANESE)


def of(language: str) -> Wording:
    return {"de": GERMAN, "fr": FRENCH, "es": SPANISH, "ja": JAPANESE}.get(language, ENGLISH)


def for_reader() -> Wording:
    """On a page, these words belong to the interface."""
    return of(current_language())
