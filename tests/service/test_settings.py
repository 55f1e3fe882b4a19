import re

import pytest

from chartside_agent.errors import BadInput
from chartside_service.settings import SECRETS, Settings, load_settings
from chartside_service.settings.manual import page
from tests.service.ward import manual

DIGEST = "ab" * 32


def test_a_flag_wins_over_its_variable_and_an_absent_flag_does_not(monkeypatch):
    monkeypatch.setenv("CHARTSIDE_PORT", "9000")
    assert load_settings(port=0).port == 0
    assert load_settings(port=None).port == 9000


def test_an_empty_variable_is_unset(monkeypatch):
    monkeypatch.setenv("CHARTSIDE_FHIR", "")
    assert load_settings().fhir is None


def test_a_source_on_the_command_line_replaces_the_environments(monkeypatch, tmp_path):
    monkeypatch.setenv("CHARTSIDE_FHIR", "https://fhir.example.org")
    settings = load_settings(data=tmp_path)
    assert (settings.data, settings.fhir) == (tmp_path, None)


def test_secrets_come_from_files_however_they_were_saved(monkeypatch, tmp_path):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfhunter2\r\n")
    (tmp_path / "keys").write_text(f"{DIGEST.upper()}\n{'cd' * 32}, {'ef' * 32}\n")
    monkeypatch.setenv("CHARTSIDE_FHIR_TOKEN_FILE", str(tmp_path / "token"))
    monkeypatch.setenv("CHARTSIDE_API_KEYS_FILE", str(tmp_path / "keys"))
    settings = load_settings()
    assert settings.fhir_token.get_secret_value() == "hunter2"
    assert settings.api_keys == {DIGEST, "cd" * 32, "ef" * 32}
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"PORT": "eighty"}, "CHARTSIDE_PORT: .* integer"),
        ({"PORT": "70000"}, "CHARTSIDE_PORT: .* 65535"),
        ({"NO_AUTH": "perhaps"}, "CHARTSIDE_NO_AUTH: .* boolean"),
        ({"FHIR": "fhir.example.org"}, "CHARTSIDE_FHIR: .* http://"),
        ({"FHIR": "https://fhir.example.org:port"}, "CHARTSIDE_FHIR: .* http://"),
        ({"FHIR": "https://me:hunter2@fhir.example.org"}, "CHARTSIDE_FHIR: .* no password"),
        ({"DATA": "absent"}, "CHARTSIDE_DATA: absent does not exist"),
        ({"DATA": ".", "FHIR": "https://fhir.example.org"}, "not both"),
        ({"MODEL": "qwen"}, "--model-url"),
        ({"MODEL_URL": "http://model.example.org", "ADAPTER": "."}, "have the server load the adapter"),
        ({"SANDBOX_URL": "tcp://sandbox.example.org:1"}, "needs CHARTSIDE_SANDBOX_TOKEN"),
        ({"SMART_CLIENT_ID": "page"}, "needs CHARTSIDE_OIDC_ISSUER"),
        ({"AUDIT_FHIR": "https://audit.example.org"}, "needs CHARTSIDE_STORE_URL"),
        ({"AUDIT_FHIR_TOKEN": "hunter2"}, "needs CHARTSIDE_AUDIT_FHIR too"),
        ({"API_KEYS": "hunter2"}, "CHARTSIDE_API_KEYS: .* digests"),
        ({"API_KEYS": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}, "empty key"),
        ({"STORE_URL": "redis://:hunter2@store.example.org"}, "needs CHARTSIDE_STORE_KEYS"),
        ({"STORE_URL": "https://:hunter2@store.example.org"}, "CHARTSIDE_STORE_URL: .* redis://"),
        ({"STORE_KEYS": "hunter2"}, "CHARTSIDE_STORE_KEYS: .* 64 hex digits"),
        ({"WORKER": "false"}, "set CHARTSIDE_STORE_URL"),
        ({"MIN_ACCURACY": "77"}, "CHARTSIDE_MIN_ACCURACY: .* percentage"),
        ({"MAX_WRONG": "nan"}, "CHARTSIDE_MAX_WRONG: .* share"),
        ({"UNCERTIFIED": "ignore"}, "'warn' or 'refuse'"),
        ({"FHIR_TOKEN": "Bearer hunter2"}, "CHARTSIDE_FHIR_TOKEN: .* one word"),
        ({"FHIR_TOKEN_FILE": "absent"}, "CHARTSIDE_FHIR_TOKEN_FILE: can't read absent"),
        ({"FHIR_TOKEN_FILE": "/dev/null"}, "is empty"),
        ({"FHIR_TOKEN_FILE": "absent", "FHIR_TOKEN": "hunter2"}, "not both"),
    ],
)
def test_a_bad_value_is_named_and_no_secret_is_repeated(monkeypatch, variables, message):
    for name, value in variables.items():
        monkeypatch.setenv(f"CHARTSIDE_{name}", value)
    with pytest.raises(BadInput, match=message) as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)


def test_a_bad_flag_is_named_as_a_flag():
    with pytest.raises(BadInput, match=r"^--model-url: "):
        load_settings(model_url="nowhere")


def test_the_manual_lists_every_setting():
    assert manual("settings") == page() + "\n", (
        "run: python -m chartside_service.settings.manual > docs/settings.md"
    )
    assert len(re.findall(r"^\| `CHARTSIDE_\w+`.*\S \|$", page(), re.MULTILINE)) == len(Settings.model_fields)


def test_every_setting_that_holds_a_secret_can_come_from_a_file():
    hidden = {name for name, field in Settings.model_fields.items() if "SecretStr" in str(field.annotation)}
    assert "fhir_token" in hidden
    assert hidden <= set(SECRETS)
