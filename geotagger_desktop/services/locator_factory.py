"""Construction of locators from the world pack and the reference packs of a `ServiceContext`."""

__lazy_modules__ = ["geotagger_desktop.tagging.vocabulary"]

from collections.abc import Collection, Sequence
from pathlib import Path

from geotagger_desktop.geolocation.evidence_provider import WorldModels
from geotagger_desktop.geolocation.locator import Locator
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.track import Track
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.tagging.vocabulary import Vocabulary


def create_locator(
    context: ServiceContext, directory: Path, tracks: Sequence[Track], evidence_kinds: Collection[EvidenceKind]
) -> Locator:
    """Return a locator for the photos under `directory`, with the reference packs that exist now."""
    packs = list_reference_packs(context, evidence_kinds)
    return Locator(create_world_models(context), packs, directory, tracks, evidence_kinds)


def create_world_models(context: ServiceContext) -> WorldModels:
    return WorldModels(context.world, lambda: Vocabulary(context.world.get_part("vocabulary")).row_by_name)


def list_reference_packs(context: ServiceContext, evidence_kinds: Collection[EvidenceKind]) -> list[ReferencePack]:
    """Return the installed packs and the user's own references, or none if `evidence_kinds` cannot use them."""
    if EvidenceKind.TEXT not in evidence_kinds and EvidenceKind.PIXELS not in evidence_kinds:
        return []
    return [*context.pack_registry.list_packs(), *context.user_references.get_packs()]
