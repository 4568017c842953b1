"""Which rows of a table are infected.

A column that plainly says so is followed. One that only may say so is refused, until the option
`keep` settles it. Names are matched without their spaces, underscores and hyphens.
"""

import re
from dataclasses import dataclass
from itertools import compress

from ...theory.errors import InputError, quoted
from ..channels.observed_signals import OUTCOMES
from ..files.tables import Sheet, named
from .kept_rows import Keep, as_word, left_out, refers_to_run, refuse_several_runs, some_of
from .signal_table import CASE

# The names of columns
_OF_CASES = ".*(onset|diagnos|infector|infectedby|dateofinfection|infection(date|time)).*"
_VERDICT = "(is|was|ever)?(infected|sick|ill|positive|case)|infectionstatus"
_RESULT = "(test|lab|pcr)?(result|status)|state|test"
_CLASS = ".*(classification|compartment)|case(status|class|def.*)|(disease|health)(state|status)"
_DISEASE = "(has)?(covid(19)?|sarscov2|flu|influenza|disease|illness|infection)"
ABOUT_CASES = "|".join((_OF_CASES, _VERDICT, _CLASS, _DISEASE))
_STATUS = ".*status|value|outcome|recovered"
_TIME = (
    ".*(onset|infect|diagnos).*(time|date|day|step|round).*|(t|time|date|day|step).*(onset|inf|diag).*"
    "|.*onset|infected(at|on)|t|time|date|day|step|round|timestep|timestamp|(arrival|activation)(time)?"
)
# What is recorded about a case, and does not say whether it is one
_DESCRIPTION = (
    "(is|has|had|was|any)?(sex|gender|(fe)?male|age(group|cat.*|years?|unit)?|ethnicity|race|pregnan.*"
    "|occupation|hcw|health(care)?worker|smok.*|diabet.*|hypertension|asthma|obes.*|hiv(status)?"
    "|comorbid.*|underlying.*|immuno.*|marital.*|.*vacc.*|doses?|.*travel.*|imported|.*hosp.*"
    "|.*admi(t|ssion).*|inpatient|.*icu|intensivecare|ventilat.*|intubat.*|oxygen|treat.*|isolat.*"
    "|quarantin.*|.*discharge.*|.*death.*|died|dead|deceased|fatal|alive|survived|sever.*"
    "|fever|cough|chills|.*aches?|vomit.*|diarrh.*|nausea|rash|fatigue|.*pain"
    "|sorethroat|dyspn.*|shortnessofbreath|pneumonia|bleeding|ward|household(id)?|generation"
    "|infector.*|infectedby|source.*|parent|degree|lat(itude)?|lon(g|gitude)?|notes?|comments?)"
)
# The course of an illness, which describes a case only in a line list
_COURSE = ".*(outcome|recover).*|(is|has|had|any)?a?symptom(s|atic)?"

# The words in their cells
_MISSING = {"", "na", "n/a", "#n/a", "nan", "nat", "<na>", "none", "null", "?", ".", "-", "--"}
_UNKNOWN = _MISSING | {"unknown", "unk", "u", "missing", "pending", "not tested"}
_YES = {"1", "yes", "y", "true", "t", "+", "x", "oui", "ja", "si", "sí", "sim", "\u2713"}
_NO = {"0", "-1", "no", "n", "false", "f", "-", "non", "nein", "nee", "não"}
_NEGATIVE = {word for word, value in OUTCOMES.items() if not value} | _NO
_A_CASE = re.compile(
    r"(lab )?(confirmed|probable|possible|suspect(ed)?)( case)?|case|i|r|infected|infectious|ill"
    r"|sick|positive|recovered|removed|dead|died|deceased"
)
_NO_CASE = re.compile(
    r"(non|not|no|never|un) ?(a )?(case|infected|ill|sick|affected|reached)s?|susceptible|healthy"
    r"|well|discarded|controls?|ruled out|excluded"
)
_MAYBE_NO_CASE = {"exposed", "contact", "immune"}
_COMPARTMENTS = set("seirdvaqh")
_NEVER = re.compile(r"\+?inf(inity)?|\u221e|never|-[0-9]+|9{3,}(-.*)?|1e\+?(0?9|[1-9][0-9]+)")
_FEW_WORDS = 3

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""


@dataclass(frozen=True)
class _Column:
    name: str
    words: list[str]

    def is_named(self, *patterns: str) -> bool:
        return bool(named([self.name.lower()], "|".join(patterns)))


def infected_rows(
    sheet: Sheet, rows: list[Row], vertex_column: int, keep: Keep
) -> tuple[list[Row], list[str]]:
    """The rows of the infected, and a note for each column that picked rows out."""
    notes, is_settled = [], keep.every_row
    for condition in keep.conditions:
        column = _columns(sheet, rows)[condition.position(sheet.header)]
        kept = condition.matches(column.words) if condition.values else _by_yes_or_time(column)
        # A condition on a run or a region does not yet say who is infected.
        is_settled = is_settled or not condition.values or _is_about_infection(column)
        rows = list(compress(rows, kept))
        notes.append(left_out(kept, column.name))
    columns = _columns(sheet, rows)
    vertices = columns.pop(vertex_column)
    others = [column for column in columns if column.name]
    if not keep.every_row:
        refuse_several_runs([column.name for column in others], lambda i: others[i].words)
    if is_settled:
        return rows, notes
    deciding, kept = _by_plain_columns(sheet, others, len(rows))
    _refuse_doubts(sheet, vertices, others, kept, is_decided=deciding is not None)
    if deciding:
        notes.append(left_out(kept, deciding.name))
    return list(compress(rows, kept)), notes


def _columns(sheet: Sheet, rows: list[Row]) -> list[_Column]:
    return [
        _Column(name, [as_word(cells[i]) for _, cells in rows])
        for i, name in enumerate(sheet.header)
    ]


def _is_about_infection(column: _Column) -> bool:
    return not refers_to_run(column.name) and (
        _denies_a_case(column, set(column.words), line_list=False)
        or _may_mark_the_healthy(column, line_list=False, called_cases=False)
    )


def _by_plain_columns(
    sheet: Sheet, columns: list[_Column], count: int
) -> tuple[_Column | None, list[bool]]:
    """A column that plainly says who is infected, if there is one, and what it says."""
    first, kept = None, [True] * count
    for column in columns:
        words = set(column.words)
        # A status of 1 may be anything, but "positive" and "infected: 1" are clear.
        is_clear = column.is_named(_VERDICT) or (
            column.is_named(_RESULT) and not words & (_YES | _NO)
        )
        if is_clear and words <= OUTCOMES.keys():
            says = [bool(OUTCOMES[word]) for word in column.words]
            if first and says != kept:
                raise InputError(
                    f"the columns {quoted(first.name)} and {quoted(column.name)} of "
                    f"{quoted(sheet.path)} disagree on who is infected; name one with --keep"
                )
            first, kept = column, says
    return first, kept


def _by_yes_or_time(column: _Column) -> list[bool]:
    """The rows that have a yes or a time in the column that the user named."""
    is_time = column.is_named(_TIME)
    if (kept := _yes_or_time(column.words, is_time)) is None:
        raise InputError(
            f"the column {quoted(column.name)} holds {some_of(column.words)}; say which of these "
            f"are infected, with --keep {quoted(f'{column.name}=VALUE,VALUE')}"
        )
    return kept


def _yes_or_time(words: list[str], is_time: bool) -> list[bool] | None:
    """None if the words are neither yes and no, nor times."""
    given = {word for word in words if word not in _MISSING and not _NEVER.fullmatch(word)}
    are_times = is_time and all(re.search("[0-9]", word) for word in given)
    if are_times and words.count("0") < 2:  # Only the source has the time 0. Several may mean no.
        return [word in given for word in words]
    if given <= _YES | _NO | OUTCOMES.keys():
        return [word in given and word not in _NEGATIVE for word in words]
    return None


def _refuse_doubts(
    sheet: Sheet, vertices: _Column, columns: list[_Column], kept: list[bool], is_decided: bool
) -> None:
    line_list = vertices.is_named(CASE) or any(column.is_named(_OF_CASES) for column in columns)
    called_cases = vertices.is_named("case.*")
    is_decided = is_decided or any(
        column.is_named(_CLASS, _RESULT) and all(map(_A_CASE.fullmatch, column.words))
        for column in columns
    )
    if {"x", "y"} <= {column.name.lower() for column in columns}:  # They are coordinates.
        columns = [column for column in columns if not column.is_named("x|y")]
    for column in columns:
        words = set(compress(column.words, kept))
        if _denies_a_case(column, words, line_list) or (
            not is_decided and _may_mark_the_healthy(column, line_list, called_cases)
        ):
            by_name = _yes_or_time(column.words, column.is_named(_TIME)) is not None
            choice = column.name if by_name else f"{column.name}=VALUE,VALUE"
            which = (
                "the rows with a yes or a time there" if by_name else "the rows with those values"
            )
            raise InputError(
                f"the column {quoted(column.name)} of {quoted(sheet.path)} holds "
                f"{some_of(column.words)}, so not every row may be infected; give --keep "
                f"{quoted(choice)} for {which}, or --keep all if every row is or was infected"
            )


def _denies_a_case(column: _Column, words: set[str], line_list: bool) -> bool:
    """Whether its name or its words are about being infected, and some row may not be."""
    if column.is_named(_DESCRIPTION):
        return False
    known = words - _UNKNOWN
    if line_list and column.is_named(_COURSE) and not known & {"ill", "sick", "infected"}:
        known -= {"healthy", "well"}  # That is how a case may end.
    if any(map(_NO_CASE.fullmatch, known)):
        return True
    if known <= _COMPARTMENTS and known & {"s", "e"} and known & {"i", "r"}:
        return True
    if known & _MAYBE_NO_CASE and any(map(_A_CASE.fullmatch, known)):
        return True
    not_plainly_cases = {word for word in known - _YES if not _A_CASE.fullmatch(word)}
    if column.is_named(_VERDICT, _CLASS):
        return bool(not_plainly_cases)
    if column.is_named(_DISEASE):  # It may hold the name of the disease, but not codes.
        return bool(known & _NEGATIVE) or any(map(str.isdigit, not_plainly_cases))
    return column.is_named(_RESULT) and bool(known & _NEGATIVE)


def _may_mark_the_healthy(column: _Column, line_list: bool, called_cases: bool) -> bool:
    """Whether it splits the rows as a column for the infected would, whatever its name."""
    words = set(column.words)
    known = words - _UNKNOWN
    # An outcome of yes or no may be a death, but in a cohort study it is the illness itself.
    if column.is_named("outcome") and known <= _YES | _NO and known & _NO:
        return True
    if column.is_named(_DESCRIPTION) or (line_list and column.is_named(_COURSE)) or not known:
        return False
    # Among rows that are called cases, an empty cell is only something that nobody recorded.
    has_gaps = known != words and not called_cases
    if column.is_named(_TIME):
        several_zeros = column.words.count("0") > 1 and not called_cases
        has_no = bool(known & (_NEGATIVE - {"0"}))
        return has_gaps or several_zeros or has_no or any(map(_NEVER.fullmatch, known))
    if column.is_named(_VERDICT, _RESULT, _CLASS, _DISEASE) and has_gaps:
        return True
    if not line_list and column.is_named(_RESULT, _STATUS):
        return not all(map(_A_CASE.fullmatch, words))
    if len(words) == 1:
        return False
    if known <= _YES | _NO | OUTCOMES.keys():
        return has_gaps or bool(words & _NEGATIVE)
    if known & (_NEGATIVE - _NO):
        return True
    if line_list:
        return False
    is_coded = len(known) <= _FEW_WORDS and bool(known & (_NO - {"f"}))
    has_numbers = any(word[0].isdigit() for word in known)
    return is_coded or (has_numbers and (has_gaps or any(map(_NEVER.fullmatch, known))))
