"""The set phrases of shops and of pages' furniture, in the web's commonest languages.

They back up what a page's markup and structure say. Where none fits, a difference is told and a
cell stays empty, so a language that is missing here costs a mail, and hides nothing.
"""

import re
from enum import Enum
from functools import cache

from language.lexicon import UNSPACED
from language.locales import COMMON, locales_of


class Cue(Enum):
    """A star stands for any ending."""

    PRICE = (
        "price,our price,now,sale,preis,jetzt,prix,precio,prezzo,preço,prijs,pris,cena,hinta,ár,"
        "preț,fiyat,τιμή,цена,ціна,السعر,価格,价格,售价,가격,selling price,verkaufspreis,"
        "prix de vente,precio de venta,prezzo di vendita,販売価格,本体価格,特価,销售价,판매가"
    )
    WITH_TAX = (
        "incl. vat,inc. vat,inc vat,tax included,inkl. mwst,ttc,iva incluido,iva inclusa,incl. btw,"
        "inkl. moms,税込,税込み,含税"
    )
    OTHER_SUM = (
        "shipping,delivery,postage,save,saving*,off,rrp,msrp,lowest,starting price,instalment*,"
        "installment*,startpreis,versand*,liefer*,spar*,uvp,statt,raten,livraison,économ*,envío,ahorr*,antes,"
        "cuotas,spedizione,risparmi*,listino,frete,portes,verzend*,frakt,dostaw*,doprav*,livrare,"
        "kargo,доставк*,скидк*,送料,希望小売価格,定価,参考価格,ポイント,运费,배송*"
    )
    STOCK = (
        "stock,availab*,lager*,verfügbar*,lieferbar*,disponib*,voorraad,dostępn*,skladem,stoc,"
        "stok*,наличи*,наявн*,在庫,库存,재고"
    )
    SOLD_OUT = (
        "sold out,out of stock,not in stock,unavailable,not available,no longer available,"
        "ausverkauft,nicht verfügbar,nicht lieferbar,nicht auf lager,nicht vorrätig,épuisé*,"
        "rupture de stock,indisponible,agotado,sin stock,no disponible,esaurito,non disponibile,"
        "esgotado,indisponível,uitverkocht,niet op voorraad,niet leverbaar,slut i lager,udsolgt,"
        "utsolgt,niedostępny,vyprodáno,není skladem,stoc epuizat,tükendi,нет в наличии,"
        "немає в наявності,غير متوفر,在庫切れ,売り切れ,在庫なし,缺货,售罄,无货,품절,"
        "been discontinued,nicht mehr verfügbar,nicht mehr lieferbar,nicht mehr erhältlich,"
        "est plus disponible,no está disponible,non è più disponibile,niet meer leverbaar,販売終了"
    )
    IN_STOCK = (
        "in stock,only # left,add to cart,add to basket,add to bag,buy now,auf lager,lieferbar,"
        "vorrätig,in den warenkorb,en stock,ajouter au panier,disponible,añadir al carrito,"
        "añadir a la cesta,disponibile,aggiungi al carrello,em stock,em estoque,ao carrinho,"
        "op voorraad,in winkelwagen,i lager,på lager,do koszyka,skladem,do košíku,în stoc,"
        "sepete ekle,в наличии,в корзину,в наявності,متوفر,"
        "在庫あり,カートに入れる,有货,加入购物车,장바구니"
    )
    ADVERT = (
        "ad,advert*,sponsored*,promoted,anzeige,werbung,gesponsert,publicité,sponsorisé,publicidad,"
        "patrocinado,pubblicità,sponsorizzato,publicidade,gesponsord,annons,reklam*,реклама,إعلان,"
        "広告,广告,광고"
    )
    SUGGESTIONS = (
        "also like,also bought,also viewed,related products,related articles,similar products,"
        "similar items,recommended for you,recently viewed,most read,auch gefallen,kauften auch,"
        "auch interessieren,ähnliche produkte,ähnliche artikel,aimerez aussi,produits similaires,"
        "también te,productos relacionados,piacerti anche,prodotti correlati,produtos relacionados,"
        "ook leuk,gerelateerde producten,podobne produkty,похожие товары,"
        "おすすめ,関連商品,猜你喜欢,추천 상품"
    )
    COUNTED = (
        "review*,ratings,votes,views,likes,shares,comment*,followers,visitors,viewing,watching,"
        "looking at,bewertung*,rezension*,aufrufe,kommentar*,besucher,avis,vues,reseñas,opiniones,"
        "valoraciones,visitas,comentari*,recension*,visualizza*,avaliações,beoordelingen,"
        "weergaven,opini*,wyświetle*,recenz*,отзыв*,просмотр*,комментари*,件のレビュー,レビュー,回視聴,"
        "条评论,条评价,次浏览,리뷰"
    )
    QUALIFIED = (  # a figure that is denied, past, to come, or a difference
        "not,no,never,without,cannot,doesn't,isn't,doesn’t,isn’t,less,more,cheaper,save*,off,extra,"
        "earlier,previous,former,"
        "formerly,previously,used to,would,could,by,nicht,kein*,nie,ohne,weniger,mehr,"
        "günstiger,früher,bisher,um,pas,moins,plus,auparavant,menos,más,antes,non,meno,più,não,"
        "mais,niet,geen,minder,meer,не,меньше,больше,раньше"
    )
    UPDATED = (
        "last updated,last modified,zuletzt aktualisiert,dernière mise à jour,"
        "updated,modified,generated,refreshed,aktualisiert,stand,mis à jour,mise à jour,"
        "actualiza*,aggiorna*,atualiza*,bijgewerkt,uppdaterad,aktualiz*,обновлен*,更新,업데이트"
    )
    BUILT = (
        "generat*,render*,created,loaded,load time,served,processed,generiert,erstellt,erzeugt,"
        "ladezeit,généré*,generad*,gerad*,gegenereerd,wygenerowan*,сгенерирован*,генераци*,生成"
    )
    PAGE = "page,seite,página,pagina,strona,страниц*,ページ,页面"

    @property
    def pattern(self) -> re.Pattern[str]:
        return _pattern(self.value)

    def is_in(self, text: str) -> bool:
        return bool(self.pattern.search(text))

    def is_all_of(self, text: str) -> bool:
        return self.is_in(text) and not re.search(r"\w", self.pattern.sub("", text))


def stock_sentence(paragraph: str) -> str:
    """The sentence in it that says only whether a product can be had."""
    sentences = (each.rstrip(".!") for each in re.split(r"(?<=[.!?])\s+", paragraph))
    said = (
        each for each in sentences if Cue.SOLD_OUT.is_all_of(each) or Cue.IN_STOCK.is_all_of(each)
    )
    return next((each for each in said if "?" not in each), "")


@cache
def _pattern(phrases: str) -> re.Pattern[str]:
    def written(phrase: str) -> str:
        inner = re.escape(phrase).replace(r"\*", r"\w*").replace(r"\#", r"\d+")
        return inner if phrase[0] >= UNSPACED else rf"(?<![^\W\d]){inner}(?![^\W\d])"

    return re.compile("|".join(map(written, sorted(phrases.split(","), key=len)[::-1])), re.I)


@cache
def ages(language: str | None) -> re.Pattern[str]:
    """Such as "3 minutes ago" and "vor 2 Stunden", as the CLDR has them."""
    patterns = {
        re.escape(pattern).replace(r"\{0\}", r"(?:\d+|\b\w{1,5})").replace(r"\ ", " ?")
        for locale in locales_of(language, *COMMON)
        for field in locale._data["date_fields"].values()
        for pattern in field.get("past", {}).values()
        if "{0}" in pattern and len(pattern) > 5
    }
    return re.compile(rf"(?:{'|'.join(sorted(patterns, key=len)[::-1])})(?![a-z])", re.I)
