"""The words that code adds to a report's text, in the report's language where we have it.

A model wrote the translations, and no native speaker has checked them.
"""

import re
from dataclasses import dataclass
from functools import cache

from research.reports.sentences import sentence_spans


@dataclass(frozen=True)
class Phrases:
    untitled: str
    no_model: str
    model_failed: str
    section_of_quotes: str
    by_words_alone: str
    no_clear_answer: str
    nothing_found: str
    not_found: str
    no_passage_on: str
    never_mentioned: str
    in_quotes: str
    unsupported_figures: str
    unsupported: str
    not_verbatim: str
    own_note: str
    undated: str
    page: str
    below: str
    every_record: str
    record: str
    not_stated: str
    not_sure: str
    pick_one: str
    something_else: str


ENGLISH = Phrases(
    untitled="Research",
    no_model="Evidence brief: no model wrote this. These passages fit best, word for word.",
    by_words_alone="They were chosen by their words alone, as the small models were not ready.",
    no_clear_answer="The answer may not be in these passages. They come nearest to the question.",
    model_failed="A report could not be written. {cause}",
    section_of_quotes="The model gave no usable text here, so these are quotes.",
    nothing_found="No passage was found for this.",
    not_found="Not found",
    no_passage_on="Nothing that was read bears on: {question}",
    never_mentioned="These words of the question are in nothing that was read: {words}.",
    in_quotes="“{}”",
    unsupported_figures="not in the sources: {figures}",
    unsupported="no source found for this",
    not_verbatim="not a verbatim quote",
    own_note="your note",
    undated="undated",
    page="page {number}",
    below="below “{label}”",
    every_record="Every shared record was read in turn. Each cell is the record's own words.",
    record="Record",
    not_stated="not found",
    not_sure="not sure:",
    pick_one="pick one",
    something_else="seems to be about something else",
)

GERMAN = Phrases(
    untitled="Recherche",
    no_model="Belegsammlung: Kein Modell hat dies geschrieben. Es folgen die passendsten Stellen "
    "im Wortlaut.",
    by_words_alone="Sie wurden nur nach ihren Wörtern gewählt, da die kleinen Modelle fehlten.",
    no_clear_answer="Ob diese Stellen die Antwort enthalten, ist unsicher. Sie passen am besten.",
    model_failed="Ein Bericht konnte nicht geschrieben werden. {cause}",
    section_of_quotes="Das Modell hat hier keinen brauchbaren Text geliefert, daher folgen Zitate.",
    nothing_found="Dazu wurde keine Stelle gefunden.",
    not_found="Nicht gefunden",
    no_passage_on="Nichts Gelesenes betrifft: {question}",
    never_mentioned="Diese Wörter der Frage stehen in nichts Gelesenem: {words}.",
    in_quotes="„{}“",
    unsupported_figures="nicht in den Quellen: {figures}",
    unsupported="dafür wurde keine Quelle gefunden",
    not_verbatim="kein wörtliches Zitat",
    own_note="eigene Notiz",
    undated="ohne Datum",
    page="Seite {number}",
    below="unter „{label}“",
    every_record="Jedes freigegebene Dokument wurde gelesen. Die Zellen sind Zitate.",
    record="Dokument",
    not_stated="nicht gefunden",
    not_sure="unsicher:",
    pick_one="bitte wählen",
    something_else="handelt wohl von etwas anderem",
)

FRENCH = Phrases(
    untitled="Recherche",
    no_model="Recueil de preuves : aucun modèle n’a écrit ceci. Voici les passages les plus "
    "pertinents, mot pour mot.",
    by_words_alone="Ils ont été choisis sur leurs seuls mots, faute des petits modèles.",
    no_clear_answer="Ces passages sont les plus proches, mais la réponse n’y est peut-être pas.",
    model_failed="Le rapport n’a pas pu être rédigé. {cause}",
    section_of_quotes="Le modèle n’a fourni aucun texte utilisable ici, voici donc des citations.",
    nothing_found="Aucun passage n’a été trouvé à ce sujet.",
    not_found="Non trouvé",
    no_passage_on="Rien de ce qui a été lu ne concerne : {question}",
    never_mentioned="Ces mots de la question ne figurent dans aucun texte lu : {words}.",
    in_quotes="« {} »",
    unsupported_figures="absent des sources : {figures}",
    unsupported="aucune source trouvée",
    not_verbatim="citation non textuelle",
    own_note="votre note",
    undated="sans date",
    page="page {number}",
    below="sous « {label} »",
    every_record="Chaque document partagé a été lu. Les cellules sont des citations.",
    record="Document",
    not_stated="non trouvé",
    not_sure="incertain :",
    pick_one="à choisir",
    something_else="semble porter sur autre chose",
)

SPANISH = Phrases(
    untitled="Investigación",
    no_model="Recopilación de pruebas: ningún modelo escribió esto. Estos son los pasajes más "
    "pertinentes, palabra por palabra.",
    by_words_alone="Se eligieron solo por sus palabras, pues faltaban los modelos pequeños.",
    no_clear_answer="Estos pasajes son los más cercanos, pero quizá no contengan la respuesta.",
    model_failed="No se pudo redactar un informe. {cause}",
    section_of_quotes="El modelo no dio aquí un texto utilizable, así que siguen citas.",
    nothing_found="No se encontró ningún pasaje sobre esto.",
    not_found="No encontrado",
    no_passage_on="Nada de lo leído trata de: {question}",
    never_mentioned="Estas palabras de la pregunta no aparecen en nada de lo leído: {words}.",
    in_quotes="«{}»",
    unsupported_figures="no está en las fuentes: {figures}",
    unsupported="no se encontró una fuente",
    not_verbatim="no es una cita textual",
    own_note="nota propia",
    undated="sin fecha",
    page="página {number}",
    below="bajo «{label}»",
    every_record="Se leyó cada documento compartido. Las celdas son citas.",
    record="Documento",
    not_stated="no encontrado",
    not_sure="sin certeza:",
    pick_one="elija uno",
    something_else="parece tratar de otra cosa",
)

JAPANESE = Phrases(
    untitled="調査",
    no_model="根拠集：これはモデルが書いたものではありません。関連の深い箇所を原文のまま示します。",
    by_words_alone="小型モデルの準備ができていなかったため、語句のみで選びました。",
    no_clear_answer="最も近い箇所を示しますが、答えが含まれているとは限りません。",
    model_failed="レポートを作成できませんでした。{cause}",
    section_of_quotes="モデルから使える文章が得られなかったため、引用を示します。",
    nothing_found="該当する箇所は見つかりませんでした。",
    not_found="見つからなかった事項",
    no_passage_on="読んだ資料に関連する記述がありません：{question}",
    never_mentioned="質問の次の語句は、読んだ資料のどこにもありません：{words}。",
    in_quotes="「{}」",
    unsupported_figures="出典にありません：{figures}",
    unsupported="出典が見つかりません",
    not_verbatim="原文どおりの引用ではありません",
    own_note="自分のメモ",
    undated="日付なし",
    page="{number}ページ",
    below="「{label}」の下",
    every_record="共有されたすべての文書を読みました。各セルは原文の引用です。",
    record="文書",
    not_stated="記載なし",
    not_sure="不確か:",
    pick_one="選択してください",
    something_else="別の内容のようです",
)

BY_LANGUAGE = {"en": ENGLISH, "de": GERMAN, "fr": FRENCH, "es": SPANISH, "ja": JAPANESE}

_IN_STORED_REPORTS = (
    "These are the passages that match best, word for word, chosen by a program that does not "
    "understand them.",
    "Es folgen die passendsten Stellen im Wortlaut, ausgewählt von einem Programm, das sie nicht "
    "versteht.",
)


@cache
def _pattern() -> re.Pattern[str]:
    fixed, with_blanks = list(_IN_STORED_REPORTS), []
    for each in BY_LANGUAGE.values():
        fixed += [each.no_model, each.by_words_alone, each.no_clear_answer]
        fixed += [each.nothing_found, each.section_of_quotes]
        failed = each.model_failed + each.no_model[:35]
        for remark in (each.no_passage_on, each.never_mentioned, failed):
            with_blanks.append(".*".join(map(re.escape, re.split(r"\{\w+\}", remark))))
        with_blanks[-1] = f"(?={with_blanks[-1]}).*"
    # A shared link may show some of a remark's sentences without the others.
    sentences = (re.escape(text[a:b].strip()) for text in fixed for a, b in sentence_spans(text))
    return re.compile("|".join([f"(?>(?:{'|'.join(sentences)}) ?)++", *with_blanks]))


def is_a_remark(paragraph: str) -> bool:
    """What code says about the research, which no source could confirm."""
    return bool(_pattern().fullmatch(" ".join(paragraph.split())))
