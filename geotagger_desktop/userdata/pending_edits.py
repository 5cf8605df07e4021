"""The `pending_actions` table: unsaved edits, stored so that they survive a crash."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from geotagger_desktop.model import edits as edit_types
from geotagger_desktop.model.edits import Edit
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.userdata.database import UserStore

EDIT_TYPES_BY_TAG: dict[str, type[Edit]] = {
    "Move": edit_types.SetLocation,
    "ClearLocation": edit_types.ClearLocation,
    "AddTags": edit_types.AddTags,
    "RemoveTags": edit_types.RemoveTags,
    "RenameTag": edit_types.RenameTag,
    "AutoTag": edit_types.ApplySuggestions,
    "RemoveAutomatic": edit_types.RemoveAutomaticMetadata,
    "SetCaption": edit_types.SetCaption,
    "SetDate": edit_types.SetCaptureTime,
    "ShiftTime": edit_types.ShiftTime,
    "SetZone": edit_types.SetTimeZone,
    "SetRating": edit_types.SetRating,
    "SetLabel": edit_types.SetLabel,
    "SetTitle": edit_types.SetTitle,
    "SetCreator": edit_types.SetCreator,
    "SetCopyright": edit_types.SetCopyright,
    "SetCity": edit_types.SetCity,
    "SetSublocation": edit_types.SetSublocation,
    "SetAltitude": edit_types.SetAltitude,
}
"""The tags are part of the stored format, and never change."""
_TAGS_BY_TYPE = {edit_type: tag for tag, edit_type in EDIT_TYPES_BY_TAG.items()}
type _StoredGroups = list[tuple[tuple[PhotoId, ...], list[tuple[str, msgspec.Raw]]]]


class EditGroup(NamedTuple):
    """Edits that apply to several photos. They are stored once, however many photos there are."""

    photo_ids: tuple[PhotoId, ...]
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class PendingAction:
    """The edits of one user action, which is one undo step."""

    label: str
    groups: tuple[EditGroup, ...]

    @property
    def photo_ids(self) -> set[PhotoId]:
        return {photo_id for group in self.groups for photo_id in group.photo_ids}

    def restrict(self, photo_ids: Container[PhotoId], *, inside: bool) -> PendingAction:
        """Return the action restricted to `photo_ids`, or to the other photos if `inside` is False."""
        groups = (
            EditGroup(tuple(photo_id for photo_id in group.photo_ids if (photo_id in photo_ids) is inside), group.edits)
            for group in self.groups
        )
        return PendingAction(self.label, tuple(group for group in groups if group.photo_ids))


def load_actions(store: UserStore) -> dict[int, PendingAction]:
    """Return the pending actions by id, oldest first."""
    with store.transaction() as connection:
        rows = connection.execute("SELECT id, label, groups FROM pending_actions ORDER BY id").fetchall()
    return {action_id: PendingAction(label, _decode_groups(groups)) for action_id, label, groups in rows}


def get_action_sizes(store: UserStore) -> dict[int, int]:
    """Return the encoded size in bytes of each action, by id. Actions only shrink, so any change alters the size."""
    with store.transaction() as connection:
        return dict(connection.execute("SELECT id, length(groups) FROM pending_actions"))


def add_action(store: UserStore, action: PendingAction) -> int:
    with store.transaction() as connection:
        values = (action.label, _encode_groups(action.groups))
        return connection.execute("INSERT INTO pending_actions (label, groups) VALUES (?, ?)", values).lastrowid or 0


def remove_photos_from_action(store: UserStore, action_id: int, photo_ids: Container[PhotoId]) -> None:
    """Remove `photo_ids` from an action, and delete the action if it has no other photos."""
    with store.transaction() as connection:
        query = "SELECT label, groups FROM pending_actions WHERE id = ?"
        for label, groups in connection.execute(query, (action_id,)).fetchall():
            if (
                remaining_groups := PendingAction(label, _decode_groups(groups))
                .restrict(photo_ids, inside=False)
                .groups
            ):
                connection.execute(
                    "UPDATE pending_actions SET groups = ? WHERE id = ?", (_encode_groups(remaining_groups), action_id)
                )
            else:
                connection.execute("DELETE FROM pending_actions WHERE id = ?", (action_id,))


def _encode_groups(groups: Sequence[EditGroup]) -> bytes:
    return msgspec.json.encode(
        [(photo_ids, [(_TAGS_BY_TYPE[type(edit)], edit) for edit in edits]) for photo_ids, edits in groups]
    )


def _decode_groups(encoded_groups: bytes) -> tuple[EditGroup, ...]:
    return tuple(
        EditGroup(photo_ids, tuple(msgspec.json.decode(fields, type=EDIT_TYPES_BY_TAG[tag]) for tag, fields in edits))
        for photo_ids, edits in msgspec.json.decode(encoded_groups, type=_StoredGroups)
    )
