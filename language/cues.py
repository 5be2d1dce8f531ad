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
    FORMERLY = (  # just before a price
        "was,instead of,previously,formerly,rrp,msrp,statt,anstatt,vorher,bisher,früher,uvp,"
        "au lieu de,avant,antes,en lugar de,en vez de,invece di,anziché,prima,em vez de,"
        "in plaats van,i.p.v,tidigare,før,zamiast,místo,původně,ennen,în loc de,αντί,вместо,было,"
        "замість,بدلاً من,通常価格,原价,정가"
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
    BUY = (
        "add to cart,add to basket,add to bag,buy now,in den warenkorb,ajouter au panier,"
        "añadir al carrito,añadir a la cesta,aggiungi al carrello,ao carrinho,in winkelwagen,"
        "do koszyka,do košíku,sepete ekle,в корзину,カートに入れる,加入购物车,장바구니"
    )
    IN_STOCK = (
        f"{BUY},in stock,only # left,auf lager,lieferbar,vorrätig,en stock,disponible,disponibile,"
        "em stock,em estoque,op voorraad,i lager,på lager,skladem,în stoc,в наличии,в наявності,"
        "متوفر,在庫あり,有货,nur noch # stück,quedan # unidades,残り#点,仅剩#件,stokta,재고 있음"
    )
    AVAILABLE = (
        "available,verfügbar,lieferbar,erhältlich,disponible,disponibles,disponibile,disponibili,"
        "disponível,disponíveis,leverbaar,beschikbaar,tillgänglig,tilgængelig,tilgjengelig,"
        "dostępny,dostępne,dostupné,disponibil,mevcut,доступен,доступно"
    )
    TO_ORDER = (
        "pre-order*,preorder*,pre order,backorder*,back-order*,back order,vorbestell*,"
        "nachbestellt,im zulauf,précommande*,pré-commande*,réapprovisionnement,preventa,preordin*,"
        "pré-venda,pré-encomenda,voorbestel*,förbeställ*,förhandsbok*,forudbestil*,"
        "forhåndsbestil*,przedsprzedaż*,předobjedn*,precomand*,ön sipariş*,предзаказ*,под заказ,"
        "передзамовлення,під замовлення,طلب مسبق,予約受付,予約注文,予約商品,入荷待ち,入荷予定,"
        "预售,预订,补货中,예약 판매,예약판매,입고 예정,입고예정"
    )
    SOON = (
        "soon,shortly,bald,in kürze,demnächst,bientôt,prochainement,pronto,próximamente,presto,"
        "a breve,prossimamente,em breve,brevemente,binnenkort,snart,wkrótce,brzy,curând,yakında,"
        "скоро,незабаром,قريبا,قريبًا,قريباً,まもなく,近日,即将,곧"
    )
    LATER = (  # beside a word for the stock
        f"{SOON},when,once,will be,expected,week,weeks,months,sobald,wenn,voraussichtlich,erst,kw,"
        "woche*,monaten,dès que,quand,lorsqu*,sera,semaine*,cuando,estará,semana*,quando,sarà,"
        "settiman*,zodra,wanneer,verwacht,weken,när,når,veckor,uger,uker,gdy,kiedy,tygodni*,bude,"
        "týdn*,când,когда,ожидается,недел*,коли,очікується,عند"
    )
    BACK = (  # beside a word for later, or a day
        "back,coming,returning,arriving,restock*,wieder da,zurück,kommt,de retour,revient,"
        "de vuelta,vuelve,di ritorno,torna,in arrivo,de volta,terug,tillbaka,tilbage,tilbake,"
        "kommer,wraca,zpět,revine,вернется,вернётся,再入荷,到货,재입고"
    )
    FROM = (  # before a day, or behind it
        "from,on,in,ab,am,im,à partir,dès,le,en,a partir,desde,el,dal,da,vanaf,från,fra,od,din,"
        "itibaren,с,з,من,から,より,起,부터,of,the,dem,du,de,del"
    )
    SINCE = "from,since,start*,begin*,commenc*,ab,seit,vom,depuis,à partir,desde,dal,vanaf"
    UNTIL = "until,till,through,to,end,ends,ending,expir*,deadline,bis,ablauf*,jusqu*,hasta,fino"
    IS = (  # between a thing's name and its value
        "is,are,was,were,will be,shall be,remains,amounts to,comes to,ist,sind,war,bleibt,beträgt,"
        "betragen,betrug,liegt bei,lag bei,beläuft sich auf,in höhe von,est de,est,s'élève à,es de,"
        "es,è di,è,é de,é,bedraagt,är,er,wynosi,составляет"
    )
    OF = "of,for,from,von,für,de,di,van,på"
    REACHED = "to,at,auf"  # after a verb, as in "rose to" and "is fixed at"
    NET_OR_GROSS = "net,gross,netto,brutto"
    EACH = "per,each,pro,je,par,por"
    COMPARED = "than,unlike,compared,versus,vs,against,same as,as much as,als,gegenüber,verglichen"
    NOTIFY = (
        "notif*,alert*,email me,e-mail me,tell me,let me know,let you know,benachrichtig*,"
        "informier*,préven*,avert*,avís*,avis*,avvis*,mail mij,meld*,meddela*,bevaka,giv besked,"
        "powiadom*,hlídat,upozorn*,anunț*,haber ver*,сообщ*,уведом*,повідом*,أعلمني,お知らせ,通知,"
        "알림"
    )
    NOT = (
        "not,no,isn't,isn’t,nicht,nichts,nein,kein*,pas,non,não,nao,niet,nee,geen,inte,ej,ikke,nie,"
        "brak,není,nu,yok,değil,не,нет,немає,غير"
    )
    NOW = (  # all else that a plain statement of stock has
        "now,immediately,currently,again,back,still,yet,online,yes,this,is,product,sofort,"
        "ab sofort,ab lager,from stock,jetzt,wieder,derzeit,zurzeit,aktuell,ja,ist,der,dieser,"
        "produkt,immédiatement,maintenant,de nouveau,oui,produit,ya,ahora,de nuevo,sí,producto,"
        "subito,ora,di nuovo,prodotto,já,produto,direct,weer,nu,igen,od ręki,ihned,imediat,hemen,"
        "снова,сейчас,товар,sorry,temporarily,leider,momentan,vorübergehend,désolé,actuellement,"
        "temporairement,momentanément,ce,cet,est,temporalmente,actualmente,este,está,"
        "temporaneamente,momentaneamente,tijdelijk,helaas,временно"
    )
    PIECES = (
        "only,left,few,item,items,unit,units,piece,pieces,pcs,nur,noch,wenige,stück,stk,artikel,"
        "exemplar*,plus que,seulement,encore,article*,pièce*,exemplaire*,solo,sólo,queda*,unidad*,"
        "ancora,pezz*,apenas,resta*,nog,slechts,stuk*,endast,kun,kvar,st,tylko,szt*,ks,doar,buc,"
        "adet,осталось,шт"
    )
    WORKING = "working,business,werktag*,arbeitstag*,ouvrés,werkdag*"  # of days
    DAYS = (
        f"{WORKING},day,days,in,within,tag,tage*,innerhalb,von,jour*,sous,"
        "en,día*,giorn*,em,dias,binnen,dagen,dagar,dage*,w,dni,dnů,zile,gün*,дн*"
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
        "earlier,previous,former,old,"
        "formerly,previously,used to,would,could,by,nicht,kein*,nie,ohne,weniger,mehr,"
        "günstiger,früher,bisher,um,pas,moins,plus,auparavant,menos,más,antes,non,meno,più,não,"
        "mais,niet,geen,minder,meer,не,меньше,больше,раньше"
    )
    UPDATED = (
        "last updated,last modified,zuletzt aktualisiert,dernière mise à jour,"
        "updated,modified,generated,refreshed,aktualisiert,stand,mis à jour,mise à jour,"
        "actualiza*,aggiorna*,atualiza*,bijgewerkt,uppdaterad,aktualiz*,обновлен*,更新,업데이트"
    )
    TODAY = "today,yesterday,heute,gestern,aujourd,hier,ayer,oggi,ieri,hoje,vandaag,сегодня,вчера"
    CLOCK = (
        "current time,local time,server time,time now,time is,it is,as of,uhrzeit,ortszeit,es ist,"
        "heure locale,heure actuelle,il est,hora local,hora actual,ora locale,lokale tijd,"
        "текущее время,現在時刻,当前时间"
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
