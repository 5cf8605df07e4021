"""Opening workspaces and finding their photos."""

from geotagger_desktop import AddTags, EvidenceKind, Query

VENICE = (45.4341, 12.3388)
ADD_ANNA = AddTags((("Anna",),))


def open_located(library, directory, **options):
    """Return a workspace that is scanned and located by time alone."""
    workspace = library.open_directory(directory, **{"evidence": {EvidenceKind.TIME}} | options)
    workspace.scan()
    workspace.locate()
    return workspace


def find_state(workspace, file_name):
    (state,) = (state for state in workspace.search(Query(file_name)) if state.photo.path.name == file_name)
    return state


def list_names(workspace, query=None):
    return sorted(state.photo.path.name for state in workspace.search(query or Query()))


def list_unsaved_names(workspace):
    return sorted(change.photo.path.name for change in workspace.plan_save().changes)
