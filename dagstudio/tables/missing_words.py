"""How surveys and programs say that there is no answer."""

import re
import unicodedata
from collections.abc import Collection, Iterable

# Without accents or apostrophes, in lower case.
_PHRASES = (
    r"(i |respondent )?(do ?nt|do not|does ?nt|does not|did ?nt|did not) (know|remember|recall|answer|apply)\b.*",
    r"refus(ed|al|e|es)( to (answer|say|respond)| answer)?|declined( to (answer|say|state|respond))?",
    r"(prefers?|would rather|rather) not( to)? (say|answer)|(cant|cannot) (say|choose|remember)",
    r"not (applicable|ascertained|answered|asked|available|stated|known|reported|recorded|sure|in universe)\b.*",
    r"no (answer|response|reply|data|information)|non ?response|item non ?response|unknown|unsure",
    r"(system |user |legitimate |valid )?(missing|skip|skipped)( data| values?)?|inapplicable|inap\b.*",
    r"not (assessed|measured|collected|documented|evaluable|specified)|unknown (if|whether) .*",
    r"(i )?(do ?nt|do not|did ?nt|did not) (want|wish) to (answer|say|respond|disclose)",
    r"dk|rf|dkna|na|nap|iap|niu",
    r"weiss (ich )?nicht|keine (angabe|antwort)|(angabe |antwort )?verweigert|trifft nicht zu|unbekannt|fehlend",
    r"nicht (zutreffend|erhoben)|ka",
    r"(je )?ne sai[st] pas|nsp|refus de repondre|sans (objet|reponse)|non (reponse|concerne|applicable|renseigne)",
    r"pas de reponse|inconnue?|manquante?",
    r"no (sabe|se|contesta|responde|aplica|aplicable|procede|especificado)|ns|nc|nr|se niega.*|sin (respuesta|datos?)",
    r"nao (sabe|sei|respondeu|responde|se aplica|aplicavel|informado)|recus(a|ou)|ignorado|sem resposta|desconocido",
    r"non (so|sa|risponde|applicabile|pertinente)|rifiuto?a?|nessuna risposta|mancante",
    r"weet (het |ik )?niet|geen antwoord|weigering|geweigerd|niet van toepassing|nvt|onbekend",
    r"vet (ej|inte|ikke)|ved ikke|ej svar|uoplyst|ubesvart|en osaa sanoa|ei (osaa sanoa|vastausta)",
    r"nie (wiem|dotyczy)|trudno powiedziec|odmowa( odpowiedzi)?|brak (danych|odpowiedzi)|nevim?|nem tudja",
    r"bilmiyor(um)?|cevap yok|tidak tahu",
    r"не знаю|затрудняюсь ответить|отказ( от ответа)?|нет ответа|не применимо",
    r"不知道|不清楚|拒绝回答|拒答|不适用|不適用|缺失|无回答|無回答|わからない|分からない|非該当|不詳|모름|무응답|لا اعرف|لا ينطبق",
)
_NO_ANSWER = re.compile(unicodedata.normalize("NFKD", "|".join(_PHRASES)))
_GAP = re.compile(
    r"[*?–—]|-{1,3}|\?{2,3}|\.{2,3}|\.[a-z]|-?9{2,}|-[1789]|NA|na|(?i:n\.a\.?|[(<]?missing[)>]?)"
    r"|#(DIV/0!|VALUE!|REF!|NUM!|NAME\?|NV)"
)
_REGIONS = {"EU", "EMEA", "APAC", "LATAM", "AF", "OC", "ZA"}


def means_no_answer(label: str) -> bool:
    """For a value label such as “-8. Don't know / Refused”. “Refused surgery” is an answer."""
    plain = re.sub(
        r"[\u0300-\u036f'’`]", "", unicodedata.normalize("NFKD", label.replace("´", "").casefold())
    )
    plain = re.sub(r"\bn/a\b", "na", plain)
    plain = re.sub(r"^\W*\d+\W+", "", plain)  # Stata's numlabel puts the code first.
    plain = re.sub(r"(?<=\w) *\(.*\)", "", plain)
    parts = [
        re.sub(r"[.()\[\]<>]", "", part).replace("-", " ").strip() for part in re.split("[/,;:]| or ", plain)
    ]
    # “No / don't know” holds real answers too.
    return bool(_NO_ANSWER.fullmatch(parts[0])) and not {"no", "none", "never"}.intersection(parts)


def is_one_of_initials(label: str, labels: Collection[str]) -> bool:
    """Beside SC and VA, NC is a state. Beside SI and NO it is “no contesta”."""
    if len(label) != 2:
        return False
    answers = {other.upper() for other in labels if not means_no_answer(other)}
    return sum(len(answer) == 2 and answer.isalpha() for answer in answers - {"NO"}) >= max(
        2, 0.75 * len(answers)
    )


def stands_for_a_gap(cell: str) -> bool:
    """For a cell among words: Tetrad's “*”, a spreadsheet's error, or an “NA” that was written as text."""
    return bool(_GAP.fullmatch(cell))


def names_regions(cells: Iterable[object]) -> bool:
    """Among such cells, NA may be North America or Namibia."""
    return not _REGIONS.isdisjoint(cells)
