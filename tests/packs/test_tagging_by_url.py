"""`geotagger tag URL`, and how `tag` reports corrupt packs."""

from geotagger_desktop.services.keywords import KeywordService
from tests.packs.factories import VENICE, zip_test_pack
from tests.support import run_cli, run_cli_json, write_photo


def test_url_is_previewed_and_not_added_to_user_references(mock_server, service_context, towns_pack, photo_directory):
    service_context.pack_registry.install_archive(zip_test_pack(towns_pack))
    mock_server.files["/a b.jpg"] = write_photo(photo_directory / "a.jpg", "2024-05-03 14:00", VENICE).read_bytes()
    url = f"{mock_server.url}/a%20b.jpg?size=large"
    record = run_cli_json("tag", url)["a b.jpg"]
    assert (record["folder"], record["place"]["city"]) == (url, "Venice")
    assert "gondola" in [suggestion["tag"].lower() for suggestion in record["suggestions"]]
    assert (service_context.user_references.get_packs(), KeywordService(service_context).get_known_keywords()) == (
        [],
        [],
    )


def test_write_option_is_rejected_for_url(mock_server):
    result = run_cli("tag", f"{mock_server.url}/thumb/1.jpg", "--write")
    assert (result.exit_code, "no sidecar" in result.stderr, mock_server.requests) == (2, True, [])


def test_failed_urls_are_reported_and_others_processed(mock_server):
    mock_server.files["/broken.jpg"] = b"no photo"
    mock_server.override_response = lambda request: (
        request.path == "/page" and (200, b"<html>", {"Content-Type": "text/html"})
    )
    result = run_cli(
        "tag", *(f"{mock_server.url}/{path}" for path in ("gone.jpg", "page", "broken.jpg", "thumb/1.jpg"))
    )
    failure_lines = [line for line in result.stderr.splitlines() if line.startswith("Failed")]
    assert (result.exit_code, [mock_server.url in line for line in failure_lines]) == (1, [True] * 3)
    assert ("404" in failure_lines[0], "a page, not a photo" in failure_lines[1], "1.jpg" in result.stdout) == (
        True,
        True,
        True,
    )


def test_corrupt_pack_is_reported_once(service_context, towns_pack, photo_directory):
    (service_context.pack_registry.install_archive(zip_test_pack(towns_pack)).directory.path / "lats.npy").unlink()
    write_photo(photo_directory / "a.jpg", gps=VENICE)
    result = run_cli("tag", photo_directory, "--use", "text")
    assert (result.exit_code, result.stderr.count("two-towns")) == (0, 1)
