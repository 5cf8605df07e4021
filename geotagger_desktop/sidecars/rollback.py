"""Reverting one sidecar write."""

from pathlib import Path

from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.revert import revert_sidecar
from geotagger_desktop.model.write_reports import MetadataSnapshot
from geotagger_desktop.sidecars.atomic_replace import FileReplacement


def plan_rollback(
    path: Path, content: bytes, old_content: bytes | None, snapshot: MetadataSnapshot, *, is_unmodified: bool
) -> FileReplacement | None:
    """Return the replacement that reverts a write of the sidecar at `path`, or None if there is nothing to revert.

    Args:
        content: The current content.
        old_content: The content before the write; None if the write created the sidecar.
        is_unmodified: Whether `content` is what was written. If so, `old_content` is restored byte for byte; otherwise
            only the fields in `snapshot` that still have the written value are reverted.
    """
    if content == old_content:
        return None
    if is_unmodified:
        return FileReplacement(path, content, old_content)
    document = XmpDocument.parse(content)
    normalized_content = document.to_bytes()
    revert_sidecar(document, XmpDocument.parse(old_content or b""), *snapshot)
    reverted_content = document.to_bytes()
    return None if reverted_content == normalized_content else FileReplacement(path, content, reverted_content)
