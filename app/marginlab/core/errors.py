"""The exceptions that cross layers."""

from marginlab.core.i18n import DEFAULT_LANGUAGE, Message


class InputError(ValueError):
    """Input that cannot be used. The server responds 422 with `message`, and with `extra` as further fields."""

    def __init__(self, message: Message, extra: dict[str, object] | None = None) -> None:
        super().__init__(message, extra)
        self.message = message
        self.extra = extra or {}

    def __str__(self) -> str:
        return self.message.translate(DEFAULT_LANGUAGE)


class FitFailure(Exception):
    """A well-formed problem has no classifier. `status` is the API's code, and `cause` selects the message."""

    status: str

    @property
    def cause(self) -> str:
        return self.status

    @property
    def message_values(self) -> dict[str, object]:
        """The values of the message's placeholders."""
        return {}


class OutOfTime(FitFailure):
    """The deadline passed."""

    status = "out_of_time"
