import logging
import time

import pytest

from geotagger_desktop import configure_logging
from geotagger_desktop.cli.main import COMMANDS
from geotagger_desktop.model.progress import null_progress
from geotagger_desktop.util import logging_setup
from geotagger_desktop.util.app_directories import AppDirectories
from geotagger_desktop.util.process_pool import ProcessPool
from geotagger_desktop.util.service_process import ServiceProcess
from tests.support import run_cli, write_photo

CAPTION = "a private caption"
logger = logging.getLogger("geotagger_desktop.test")


class FailingService:
    def parse_caption(self, progress):
        return int(CAPTION)


@pytest.fixture
def log_path():
    configure_logging()
    return AppDirectories.from_environment().log_file


def test_worker_traceback_is_logged_without_exception_message(log_path):
    with ProcessPool(1) as pool:
        list(pool.map(int, [CAPTION]))
    log = log_path.read_text()
    assert ("Traceback" in log, "ValueError" in log, CAPTION in log) == (True, True, False)


def test_service_process_traceback_is_logged_without_exception_message(log_path):
    process = ServiceProcess(FailingService, ["parse_caption"])
    with pytest.raises(RuntimeError):
        process.call("parse_caption", null_progress)
    process.close()
    deadline = time.monotonic() + 30
    while not (log_path.exists() and "ValueError" in log_path.read_text()) and time.monotonic() < deadline:
        time.sleep(0.01)
    log = log_path.read_text()
    assert ("in parse_caption" in log, CAPTION in log) == (True, False)


def test_log_file_is_rotated(log_path):
    for _ in range(10):
        logger.info("x" * (logging_setup.MAX_LOG_FILE_BYTES // 3))
    assert sorted(path.suffix for path in log_path.parent.iterdir()) == [".1", ".2", ".log"]


def test_unwritable_log_file_is_ignored(log_path, capsys):
    log_path.mkdir(parents=True)
    logger.warning("a warning")
    assert capsys.readouterr().err == "a warning\n"


@pytest.mark.parametrize(
    ("prefix", "suffix", "is_verbose"), [([], [], False), (["--verbose"], [], True), ([], ["--verbose"], True)]
)
def test_diagnostics_are_printed_only_with_verbose(photo_directory, prefix, suffix, is_verbose):
    result = run_cli(*prefix, "set", write_photo(photo_directory / "a.jpg"), "--caption", CAPTION, *suffix)
    assert ("Journal entry 1" in result.stderr) == is_verbose


def test_write_logs_no_metadata(photo_directory, log_path):
    run_cli("set", write_photo(photo_directory / "a.jpg"), "--caption", CAPTION, "--verbose")
    assert ("Journal entry 1" in log_path.read_text(), CAPTION in log_path.read_text()) == (True, False)


@pytest.mark.parametrize("command", [*COMMANDS, "pack install"])
def test_command_has_verbose_option(command):
    assert "--verbose" in run_cli(*command.split(), "--help").stdout
