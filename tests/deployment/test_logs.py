import logging

import pytest

from marginlab.core.settings import Settings
from marginlab.web import logs


@pytest.mark.parametrize(("level", "is_message_logged"), [("info", False), ("debug", True)])
def test_an_exception_is_logged_with_its_traceback_and_cause_but_not_its_message(level, is_message_logged):
    formatter_class = logs.build_log_config(Settings(log_level=level))["formatters"]["line"]["()"]
    label = "private"

    def raise_chained_error():
        try:
            float(label)
        except ValueError as error:
            raise RuntimeError(label) from error

    with pytest.raises(RuntimeError) as exception_info:
        raise_chained_error()
    text = formatter_class().formatException((exception_info.type, exception_info.value, exception_info.tb))
    assert all(part in text for part in ("float(label)", "ValueError", "RuntimeError"))
    assert (label in text) == is_message_logged


def test_fast_responses_appear_only_in_the_summary(caplog, monkeypatch):
    log = logs.RequestLog()
    with caplog.at_level(logging.INFO, logs.logger.name):
        log.record({}, 200, 0.001)
        log.record({}, 499, 0.5)
        assert not caplog.messages
        monkeypatch.setattr(logs, "SUMMARY_SECONDS", -1)
        log.record({}, 200, 0.001)
    (summary,) = caplog.messages
    assert summary.endswith("s: 2 × 200, 1 × 499; 1 over 100 ms")
