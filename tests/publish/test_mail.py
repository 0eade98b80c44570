import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from baserate.core.inputs import Email
from baserate.errors import BaserateError
from baserate.publish.mail.dispatch import Dispatch, News, dry_run, send
from baserate.publish.mail.message import Letter
from baserate.publish.mail.record import record_path
from baserate.publish.mail.server import server_from
from baserate.publish.site.history import Edition
from tests.publish.smtp_server import DROP, LONG_TOKEN, PASSWORD, TOKEN, mail_server

ANN, BOB, CAT = EVERYONE = ["ann@example.com", "bob@example.com", "cat@example.com"]
LETTER = Letter("Half are real", "Text", "<p>Page</p>", b"%PDF\x00\r\n.\n", "cards-2026-11-30.pdf")


@pytest.fixture
def start(tmp_path, monkeypatch):
    with ExitStack() as stack:

        def start(**options):
            mail = stack.enter_context(mail_server(tmp_path, **options))
            monkeypatch.setenv("SSL_CERT_FILE", mail.environ["SSL_CERT_FILE"])
            return mail

        yield start


@pytest.fixture
def mail(start):
    return start()


@pytest.fixture
def dispatch(tmp_path):
    def dispatch(precision=50, when="always", breached=(), state=None, **changes):
        edition = Edition(
            f"edition-{precision}", date(2026, 11, 30), "", {"precision": precision}, {}, {}
        )
        usual = Dispatch(
            record=record_path(
                tmp_path / "scenarios/cards.yaml", "cards", tmp_path / "output", state
            ),
            email=Email(to=(ANN,), cc=(BOB,), bcc=(CAT,), when=when),
            news=News(edition, breached, lambda last: abs(last["precision"] - precision) >= 2),
            letter=lambda: LETTER,
            now=datetime(2026, 12, 1, 6, tzinfo=UTC),
        )
        return replace(usual, **changes)

    return dispatch


def server(mail, **settings):
    environ = mail.environ | {f"BASERATE_SMTP_{name}": value for name, value in settings.items()}
    return replace(server_from(environ), pauses=(0, 0), timeout=10)


def complaint(outcome):
    (problem,) = outcome.problems
    return problem.message


@pytest.mark.parametrize("security", ["starttls", "ssl", "none"])
def test_everyone_gets_the_report_and_bcc_stays_hidden(start, dispatch, security):
    mail = start(security=security)
    outcome = send(dispatch(), server(mail))
    assert (list(outcome.reached), outcome.problems) == (EVERYONE, ())
    assert mail.logins == (security != "none")
    (received,) = mail.inbox
    assert received.recipients == EVERYONE
    assert CAT.encode() not in received.content
    assert next(received.message.iter_attachments()).get_content() == LETTER.pdf


def test_a_rerun_sends_nothing_until_resend_or_a_new_edition(mail, dispatch):
    assert send(dispatch(), server(mail)).reached
    assert not send(dispatch(letter=pytest.fail), server(mail)).reached
    assert mail.connections == 1
    assert send(dispatch(resend=True), server(mail)).reached
    assert send(dispatch(51), server(mail)).reached


def test_a_new_recipient_alone_is_mailed_and_only_once(mail, dispatch):
    send(dispatch(email=Email(to=(ANN,))), server(mail))
    wider = Email(to=(ANN.upper(), BOB), cc=(f"Bob <{BOB}>",), when="changed")
    assert send(dispatch(email=wider), server(mail)).reached == (BOB,)


@pytest.mark.parametrize("security", ["starttls", "ssl"])
@pytest.mark.parametrize("fault", ["unknown authority", "other name"])
def test_a_bad_certificate_stops_before_the_login(start, dispatch, monkeypatch, security, fault):
    mail = start(security=security, certified_name="x.test" if "name" in fault else "127.0.0.1")
    if "authority" in fault:
        monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate" in complaint(send(dispatch(), server(mail)))
    assert (mail.logins, mail.connections, mail.inbox) == (0, 1, [])


def test_a_server_without_tls_never_sees_the_password(start, dispatch):
    mail = start(security="none")
    outcome = send(dispatch(), server(mail, SECURITY="starttls", USER="u", PASSWORD=PASSWORD))
    assert "STARTTLS" in complaint(outcome)
    assert (mail.logins, mail.connections) == (0, 1)


def test_a_wrong_password_is_neither_retried_nor_printed(mail, dispatch):
    settings = server(mail, PASSWORD="hunter2")
    outcome = send(dispatch(), settings)
    assert "BASERATE_SMTP_PASSWORD" in complaint(outcome)
    assert "535 5.7.139 Not" in complaint(outcome)
    assert "hunter2" not in repr((outcome, settings))
    assert mail.connections == 1


@pytest.mark.parametrize("token", [TOKEN, LONG_TOKEN], ids=["short", "long"])
@pytest.mark.parametrize("way", ["TOKEN", "TOKEN_COMMAND"])
def test_a_token_logs_in(mail, dispatch, way, token):
    login = {"PASSWORD": "", way: token if way == "TOKEN" else f"echo {token}"}
    assert not send(dispatch(), server(mail, **login)).problems
    assert (mail.reached, mail.logins) == (EVERYONE, 1)


def test_a_refused_token_gets_the_servers_explanation_without_its_echo(mail, dispatch):
    settings = server(mail, PASSWORD="", TOKEN="stale-0123456789-0123456789")
    outcome = send(dispatch(), settings)
    assert "(535 5.7.8 Expired: [hidden] [hidden])" in complaint(outcome)
    assert "stale" not in repr((outcome, settings))


@pytest.mark.parametrize(
    ("command", "fault"),
    [("echo hunter2 && exit 4", "status 4"), ("echo {token: hunter2}", "no token")],
)
def test_a_token_command_that_fails_is_named_but_not_repeated(mail, dispatch, command, fault):
    with pytest.raises(BaserateError, match=f"TOKEN_COMMAND .*{fault}") as raised:
        send(dispatch(), server(mail, PASSWORD="", TOKEN_COMMAND=command))
    assert "hunter2" not in repr(raised.value)
    assert not mail.connections


@pytest.mark.parametrize(
    ("readers", "limit"),
    [
        (51, (50, "DATA", "554 Transaction failed")),
        (200, (25, "RCPT", "452 4.5.3 Too many recipients")),
        (30, (7, "RCPT", "552 Too many recipients")),
        (30, (7, "RCPT", "421 4.5.3 Goodbye")),
        (30, (7, "DATA", "554 Recipient count exceeds 7")),
    ],
)
def test_a_long_list_goes_in_batches_that_the_server_takes(start, dispatch, readers, limit):
    mail = start(security="none")
    everyone = [f"reader{number:03}@example.com" for number in range(readers)]
    mail.limit, mail.script[everyone[3]] = limit, ["550 No such user"] * 9
    outcome = send(dispatch(email=Email(bcc=tuple(everyone))), replace(server(mail), pauses=()))
    assert f"not sent to {everyone.pop(3)}: " in complaint(outcome)
    assert mail.reached == everyone


def test_a_wrong_password_is_not_tried_again_for_each_batch(mail, dispatch):
    everyone = tuple(f"reader{number}@example.com" for number in range(120))
    outcome = send(dispatch(email=Email(to=everyone)), server(mail, PASSWORD="hunter2"))
    assert (complaint(outcome).count("@"), mail.connections) == (120, 1)


def test_a_mailbox_that_stays_full_holds_up_nobody(mail, dispatch):
    mail.script[BOB] = ["452 4.2.2 Mailbox full"] * 99
    assert "Mailbox full" in complaint(send(dispatch(), server(mail)))
    assert mail.reached == [ANN, CAT]


@pytest.mark.parametrize("step", [ANN, BOB, "DATA"])
@pytest.mark.parametrize("reply", ["451 Try later", "421 Closing", DROP])
def test_temporary_failures_are_retried_without_duplicates(mail, dispatch, step, reply):
    mail.script[step] = [reply, reply]
    assert not send(dispatch(), server(mail)).problems
    assert mail.reached == EVERYONE


def test_a_drop_after_acceptance_sends_no_second_copy(mail, dispatch):
    mail.script["QUIT"] = [DROP]
    assert not send(dispatch(), server(mail)).problems
    assert mail.reached == EVERYONE


@pytest.mark.parametrize(("reply", "attempts"), [("451 Try later", 3), ("554 Spam", 1)])
def test_a_refused_message_is_reported_and_not_recorded(mail, dispatch, tmp_path, reply, attempts):
    mail.script["DATA"] = [reply] * 3
    assert reply in complaint(send(dispatch(), server(mail)))
    assert mail.connections == attempts
    assert not list(tmp_path.rglob("*.json"))


def test_a_refused_recipient_is_named_and_alone_is_tried_next_time(mail, dispatch):
    mail.script[BOB] = ["550 No such user"]
    mail.script[CAT] = ["450 Greylisted"]
    outcome = send(dispatch(), server(mail))
    assert outcome.reached == (ANN, CAT)
    assert BOB in complaint(outcome)
    assert "550 No such user" in complaint(outcome)
    assert send(dispatch(), server(mail)).reached == (BOB,)
    assert mail.reached == EVERYONE


def test_a_silent_server_times_out(mail, dispatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings = replace(server(mail), port=silent.getsockname()[1], timeout=0.05)
        assert "timed out" in complaint(send(dispatch(), settings))


def test_breach_mails_only_breaches_even_one_that_comes_with_age(mail, dispatch):
    assert not send(dispatch(when="breach", resend=True), server(mail)).reached
    low = dispatch(when="breach", breached=("min_precision",))
    assert send(low, server(mail)).reached
    assert not send(low, server(mail)).reached
    assert send(
        dispatch(when="breach", breached=("min_precision", "max_data_age")), server(mail)
    ).reached


def test_changed_lets_slow_drift_add_up(mail, dispatch):
    sent = [bool(send(dispatch(p, "changed"), server(mail)).reached) for p in (50, 51, 52, 53)]
    assert sent == [True, False, True, False]


def test_changed_still_reaches_whoever_missed_the_change(mail, dispatch):
    send(dispatch(50, "changed"), server(mail))
    mail.script[BOB] = ["552 Mailbox full"]
    send(dispatch(60, "changed"), server(mail))
    assert send(dispatch(61, "changed"), server(mail)).reached == (BOB,)


def test_two_runs_at_once_send_one_copy(mail, dispatch):
    with ThreadPoolExecutor() as pool:
        list(pool.map(send, [dispatch()] * 3, [server(mail)] * 3))
    assert mail.reached == EVERYONE


def test_the_record_lies_beside_the_scenario_or_in_the_state_folder(mail, dispatch, tmp_path):
    send(dispatch(), server(mail))
    send(dispatch(state=tmp_path / "state"), server(mail))
    for folder in ("scenarios", "state"):
        (path,) = (tmp_path / folder).iterdir()
        assert path.name == "cards.sent.json"
        assert json.loads(path.read_text())["format"] == 1


def test_a_damaged_record_mails_nobody(mail, dispatch, tmp_path):
    (tmp_path / "cards.sent.json").write_text("<<<<<<< HEAD")
    with pytest.raises(BaserateError, match="damaged"):
        send(dispatch(state=tmp_path), server(mail))
    assert not mail.connections


@pytest.mark.parametrize("state", ["output", "output/state", "link"])
def test_no_address_is_kept_under_the_output_folder(dispatch, tmp_path, state):
    (tmp_path / "link").symlink_to(tmp_path / "output")
    with pytest.raises(BaserateError, match="--state"):
        dry_run(dispatch(state=tmp_path / state), {})


def test_a_dry_run_needs_no_server_and_records_nothing(dispatch, tmp_path):
    outcome = dry_run(dispatch(), {})
    assert list(outcome.reached) == EVERYONE
    assert list((tmp_path / "scenarios").iterdir()) == [outcome.eml]
    assert b"Subject: Half are real" in outcome.eml.read_bytes()
    assert b"From: Baserate <baserate@localhost>" in outcome.eml.read_bytes()
