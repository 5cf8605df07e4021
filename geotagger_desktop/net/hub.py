"""Resolving a Hugging Face repository URL to a downloadable file."""

import os
import re
from dataclasses import dataclass
from urllib.parse import quote, unquote

import msgspec

from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.net.client import HttpClient, NetworkError

_REPOSITORY = r"(?P<datasets>datasets/)?(?P<repository>[\w.-]+/[\w.-]+)"
_URL_PATTERNS = (
    re.compile(rf"hf://{_REPOSITORY}(@(?P<revision>[^/]+))?(/(?P<path>.*))?"),
    re.compile(
        rf"https://(huggingface|hf)\.co/{_REPOSITORY}(/(blob|tree|resolve)/(?P<revision>[^/?]+)(/(?P<path>[^?]*))?)?/?(\?.*)?"
    ),
)


@dataclass(eq=False)
class MissingRepositoryFileError(GeotaggerError):
    template = "repository {repository} contains no {file_name}"
    repository: str
    file_name: str


@dataclass(eq=False)
class AmbiguousRepositoryError(GeotaggerError):
    template = "the repository has several zip files; name one of its files, as in {example_url}: {choices}"
    example_url: str
    choices: str


@dataclass(frozen=True, slots=True)
class RemoteFile:
    url: str
    sha256: str | None = None


class _LfsInfo(msgspec.Struct):
    oid: str


class _TreeEntry(msgspec.Struct):
    path: str
    lfs: _LfsInfo | None = None


def get_hub_url() -> str:
    """Return the base URL of the hub, from `HF_ENDPOINT` if it is set."""
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def resolve_zip_url(source_url: str) -> RemoteFile:
    """Return the zip file that `source_url` names, or the only one in its repository or directory.

    A URL of another site is returned unchanged.
    """
    match = next(filter(None, (pattern.fullmatch(source_url) for pattern in _URL_PATTERNS)), None)
    if not match:
        return RemoteFile(source_url)
    prefix, repository = match["datasets"] or "", match["repository"]
    revision, path = quote(unquote(match["revision"] or "main"), safe=""), unquote(match["path"] or "").strip("/")
    is_file_path = path.lower().endswith(".zip")
    directory = path.rpartition("/")[0] if is_file_path else path
    tree_url = (
        f"{get_hub_url()}/api/{prefix or 'models/'}{repository}/tree/{revision}/{quote(directory, safe='')}".rstrip("/")
    )
    with HttpClient() as client:
        try:
            entries = msgspec.convert(client.get_json(tree_url), list[_TreeEntry])
        except msgspec.ValidationError as error:
            raise NetworkError(f"the list of files in {repository} cannot be read: {error}") from error
    zip_entries = [
        entry for entry in entries if (entry.path == path if is_file_path else entry.path.lower().endswith(".zip"))
    ]
    if not zip_entries:
        raise MissingRepositoryFileError(repository, path if is_file_path else "zip file")
    if len(zip_entries) > 1:
        choices = ", ".join(entry.path for entry in zip_entries)
        raise AmbiguousRepositoryError(f"hf://{prefix}{repository}/{zip_entries[0].path}", choices)
    (entry,) = zip_entries
    url = f"{get_hub_url()}/{prefix}{repository}/resolve/{revision}/{quote(entry.path)}"
    return RemoteFile(url, entry.lfs.oid if entry.lfs else None)
