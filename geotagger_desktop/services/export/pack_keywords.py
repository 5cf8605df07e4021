"""Detecting the keywords from which an installed reference pack would estimate a position."""

__lazy_modules__ = ["geotagger_desktop.geolocation.tag_geolocation", "geotagger_desktop.packs.reference_pack"]

from functools import cached_property

from geotagger_desktop.geolocation.tag_geolocation import locate_by_tags
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.services.context import ServiceContext


class PackKeywordDetector:
    """Opens the installed packs on first use. The user's own photos are no pack that a recipient could have."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    def is_locating_keyword(self, keyword: str) -> bool:
        return any(locate_by_tags(pack, [keyword]) for pack in self._packs)

    @cached_property
    def _packs(self) -> list[ReferencePack]:
        return self._context.pack_registry.list_packs()
