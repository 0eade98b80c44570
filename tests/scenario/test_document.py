import pytest

from baserate.errors import BaserateError
from baserate.scenario.load import load
from tests.scenario.samples import RATES, counts, data, rates


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("title", ["Café Müller, €5", "™", "ÀÉÎÕÜ"])
def test_encodings_and_line_ends(read, encoding, line_end, title):
    text = f"title: {title}\n{RATES}".replace("\n", line_end)
    assert read(text.encode(encoding)).title == title


@pytest.mark.parametrize(
    "text",
    [
        RATES.replace(": ", ":\t"),
        RATES.replace(": ", ":\xa0"),
        RATES.replace("1%", "“1%”"),
        RATES + "costs:\n\t# later\nowner: null\n",
        "---\n" + RATES + "...\n",
        "BASE-RATE: 1%\ndetectors:\n\xa0\xa0recall: 90%\n\xa0\xa0specificity: 98%\n",
    ],
)
def test_other_ways_to_type_the_same(read, text):
    assert read(text) == read(RATES)


def test_commas_inside_braces(read):
    evidence = read(f"detectors: [{counts(1, '2,100', 3, '9,670,000')}]").detectors[0].evidence
    assert (evidence.false_positives, evidence.true_negatives) == (2100, 9_670_000)


@pytest.mark.parametrize(
    "sweep",
    ["[0,1%, 1%]", "[0.001,0.01]", "[0.1%,1%]", "[1 in 1,000,1/100]", "[0,001,0,01]", "0,1%; 1%"],
)
def test_commas_inside_brackets(read, sweep):
    assert read(f"{RATES}sweep: {sweep}").sweep == (0.001, 0.01)
    assert read(f"{data()}risk_thresholds: {sweep}").risk_thresholds == (0.001, 0.01)


def test_merged_keys_yield_to_a_mappings_own(read):
    first, second = read("""
        base_rate: 1%
        detectors:
          - &first {name: A, recall: 90%, specificity: 98%}
          - {name: B, <<: *first}
    """).detectors
    assert (second.name, second.evidence) == ("B", first.evidence)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "1: the scenario is empty"),
        ("- a", "not made of keys"),
        (RATES + "Base rate: 2%", "3: base_rate: it is also given on line 1"),
        (RATES + "accent: #123456", '3: accent: a "#" starts a comment'),
        (RATES + "title: Model #2", '3: title: a "#" starts a comment'),
        (RATES + "title: !urgent", "YAML tag"),
        (RATES + "title: a: b", '3: a ":" is out of place'),
        (RATES + "title: {{ 7*7 }}", "quotes"),
        (RATES + "title: 'a\nowner: b\n", "3: a quotation mark is never closed"),
        (RATES + "sweep: [1%\nowner: b\n", '3: a "[" or "{" is not closed'),
        (RATES + "sweep: [1,000,000]", "more than 100%"),
        (RATES + "logo: *.png", "alias"),
        (RATES + r'logo: "C:\my.png"', "single quotes"),
        (RATES + "costs:\n\tmiss: 5", "4: the line is indented with a tab"),
        (RATES + "title: \x1b[31m", "3: the line holds a control character"),
        (RATES + "---\n" + RATES, "3: a second scenario"),
        (rates("name: A, B, recall: 9%, precision: 9%"), "a comma ends the value"),
        ("```yaml\n" + RATES, "``` lines"),
        ("%YAML 1.9\n---\n" + RATES, "YAML"),
        (b"\x81\x8d\xff\x00", "not text"),
        pytest.param("#" * 200_000, "over the limit", id="size"),
        pytest.param("a: " + "[" * 50_000, "nested", id="nesting"),
        pytest.param(ALIAS_BOMB, "expands", id="aliases"),
        pytest.param(f"a: &a {'x' * 50_000}\nb: [{'*a, ' * 99}]", "characters", id="long aliases"),
        ("a: &a [*a]", "nested"),
        ("a: &a {<<: *a}", "nested"),
        pytest.param(RATES + "title: " + "x" * 501, "at most 500", id="title"),
        pytest.param("detectors: [" + "{flag: f}, " * 21 + "]", "at most 20", id="detectors"),
    ],
)
def test_refusals_name_the_line_and_cause(mistakes, text, says):
    assert says in mistakes(text)[0]


def test_a_mapping_that_contains_itself():
    source = {}
    source["data"] = source
    with pytest.raises(BaserateError, match="nested"):
        load(source)


@pytest.mark.parametrize("title", ["Pay™", "é", "5 €"])
def test_an_encoding_named_in_the_text_is_not_the_files_own(read, title):
    text = f"# encoding: cp1252\ntitle: {title}\nbase_rate: 1%\n"
    assert read(f"{text}detectors: {{recall: 90%, specificity: 99%}}".encode()).title == title
