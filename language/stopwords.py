"""Words too common to say what a text is about.

A word that is filler in one language and a subject in the other (war, man, hat, bin, Not, Tag) is
left out, unless the filler is far more common.
"""

from language.spelling import split

_ENGLISH = """
a about above after again against all also am an and any are as at be because been before being
below between both but by can could d did didn do does doesn doing don down during each every few
for from further had has have having he her here hers him his how i if in into is isn it its itself
just ll m me might more most much must my myself no nor not now of off on once only or other our
ours out over own please re s same shall she should so some such t than that the their theirs them
then there these they this those through to too under until up us ve very was we were what when
where whether which while who whom whose why will with would you your yours
"""

_GERMAN = """
aber alle allem allen aller alles als auch auf aus bei beim bis bitte da dabei damit dann das dass
dein deine dem den denn der des dich die diese diesem diesen dieser dieses dir doch dort du durch
ein eine einem einen einer eines er es etwas euch für gegen gibt habe haben hatte hatten hier ich
ihm ihn ihnen ihr ihre ihrem ihren ihrer im ins ist jede jedem jeden jeder jedes kann kein keine
können könnte mehr mein meine meinem meinen meiner meines mich mir mit muss müssen nach nicht
nichts noch nur ob oder ohne schon sehr sein seine seinem seinen seiner sich sie sind soll sollen
sollte sondern sowie über um und uns unser unsere unter vom von vor wann waren warum weil welche
welchem welchen welcher welches wenn wer werde werden wie wieder wir wird wo wurde wurden würde zu
zum zur zwischen
"""

STOP_WORDS = frozenset(split(_ENGLISH + _GERMAN))
ONLY_IN_GERMAN = frozenset({"bin", "hat", "war"})
