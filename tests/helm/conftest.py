from tests.service.conftest import commands_keep_their_bytecode, no_settings_from_outside

__all__ = ["commands_keep_their_bytecode", "no_settings_from_outside"]
